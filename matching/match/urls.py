from django.urls import path

from matching.match.views import changes, decisions, pairs, results, review, rule_preview, set_up, sign_off, survivors

urlpatterns = [
    path("sample/", set_up.sample, name="sample"),
    path("rule-preview/<int:kb_id>/", rule_preview.preview, name="rule-preview"),
    path("rule-preview/<int:kb_id>/values/", rule_preview.values, name="rule-values"),
    path("runs/<int:pk>/audit/", results.audit, name="audit"),
    path("runs/<int:pk>/review/", review.clusters, name="review"),
    path("runs/<int:pk>/review/ready/", review.get_ready, name="review-ready"),
    path("runs/<int:pk>/clusters/<int:row>/", review.cluster, name="cluster"),
    path("runs/<int:pk>/clusters/<int:row>/candidates/", pairs.candidates, name="candidates"),
    path("runs/<int:pk>/pairs/", pairs.why_not, name="why-not"),
    path("runs/<int:pk>/pairs/<int:a>/<int:b>/", pairs.explain, name="explain"),
    path("runs/<int:pk>/decisions/", decisions.log, name="decisions"),
    path("runs/<int:pk>/changes/", changes.page, name="changes"),
    path("runs/<int:pk>/sign-off/", sign_off.page, name="sign-off"),
    path("runs/<int:pk>/decisions/import/", decisions.import_decisions, name="import-decisions"),
    path("runs/<int:pk>/survivors/", survivors.page, name="survivors"),
    path("runs/<int:pk>/clusters/<int:row>/golden/", survivors.golden, name="golden"),
]
