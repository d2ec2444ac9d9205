from django.urls import path

from matching.grouping.views import results, review

urlpatterns = [
    path("runs/<int:pk>/groups/", review.groups, name="group-review"),
    path("runs/<int:pk>/groups/ready/", review.get_ready, name="group-ready"),
    path("runs/<int:pk>/groups/<int:spelling>/", review.group, name="group"),
    path("runs/<int:pk>/groups/<int:spelling>/others/", review.others, name="group-others"),
    path("runs/<int:pk>/groups/decisions/", review.log, name="group-decisions"),
    path("regroupings/<int:pk>/", results.regrouping, name="regrouping"),
]
