from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.generic import RedirectView

from matchwell import views
from matchwell.rest import api

handler404 = api.not_found
urlpatterns = [
    path("", RedirectView.as_view(url="/projects/"), name="home"),
    path("sign-in/", views.SignInView.as_view(), name="sign-in"),
    path("sign-in/<slug:token>/", views.use_link, name="use-link"),
    path("sign-out/", LogoutView.as_view(next_page="sign-in"), name="sign-out"),
    path("projects/", include("matching.urls")),
    path("knowledge/", include("kb.urls")),
    path("tables/", include("tabular.urls")),
    path("", include("matchwell.team.urls")),
    path("api/", api.urls),
]
