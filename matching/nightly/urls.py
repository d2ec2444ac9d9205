from django.urls import path

from matching.nightly import views

urlpatterns = [
    path("from-database/", views.from_database, name="from-database"),
    path("<int:pk>/nightly/", views.page, name="nightly"),
    path("<int:pk>/nightly/start/", views.start, name="nightly-start"),
    path("<int:pk>/nightly/stop/", views.stop, name="nightly-stop"),
]
