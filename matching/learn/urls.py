from django.urls import path

from matching.learn import discovery, grouping, profiles

urlpatterns = [
    path("profile/<int:pk>/", profiles.page, name="profile"),
    path("discover/<int:kb_id>/", discovery.page, name="discover"),
    path("rule-warnings/<int:kb_id>/", profiles.rule_warnings, name="rule-warnings"),
    path("runs/<int:pk>/corrections/teach/", grouping.page, name="group-teach"),
]
