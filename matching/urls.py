from django.urls import include, path

from matching.views import downloads, projects, runs

app_name = "matching"
urlpatterns = [
    path("", projects.index, name="list"),
    path("new/", projects.choose_kind, name="new"),
    path("new/<slug:kind>/", projects.create, name="create"),
    path("<int:pk>/", projects.detail, name="project"),
    path("<int:pk>/settings/", projects.set_up, name="settings"),
    path("<int:pk>/delete/", projects.delete, name="delete"),
    path("<int:pk>/runs/", projects.history, name="runs"),
    path("<int:pk>/runs/new/", runs.start, name="start"),
    path("runs/<int:pk>/", runs.detail, name="run"),
    path("runs/<int:pk>/cancel/", runs.cancel, name="cancel"),
    path("runs/<int:pk>/delete/", runs.delete, name="run-delete"),
    path("runs/<int:pk>/downloads/", downloads.index, name="downloads"),
    path("runs/<int:pk>/downloads/<slug:name>.<slug:format>", downloads.download, name="download"),
    path("exports/<int:pk>/", downloads.export, name="export"),
    path("exports/<int:pk>/file/", downloads.export_file, name="export-file"),
    path("", include("matching.match.urls")),
    path("", include("matching.lookup.urls")),
    path("", include("matching.grouping.urls")),
    path("", include("matching.cleanse.urls")),
    path("", include("matching.learn.urls")),
    path("", include("matching.nightly.urls")),
    path("", include("matching.suggest.urls")),
]
