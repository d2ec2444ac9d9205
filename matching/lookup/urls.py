from django.urls import path

from matching.lookup.views import indexes, review

urlpatterns = [
    path("runs/<int:pk>/matches/", review.review, name="lookup-review"),
    path("runs/<int:pk>/matches/ready/", review.get_ready, name="lookup-ready"),
    path("runs/<int:pk>/matches/<int:row>/candidates/", review.candidates, name="lookup-candidates"),
    path("runs/<int:pk>/matches/decisions/", review.log, name="lookup-decisions"),
    path("indexes/", indexes.listing, name="indexes"),
    path("indexes/<int:pk>/", indexes.detail, name="index"),
    path("indexes/<int:pk>/rebuild/", indexes.rebuild, name="index-rebuild"),
    path("indexes/<int:pk>/delete/", indexes.delete, name="index-delete"),
]
