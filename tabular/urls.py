from django.urls import path

from tabular import views

app_name = "tabular"
urlpatterns = [
    path("", views.list_tables, name="list"),
    path("upload/", views.upload, name="upload"),
    path("<int:pk>/", views.preview, name="preview"),
    path("<int:pk>/copy/", views.copy, name="copy"),
    path("<int:pk>/delete/", views.delete, name="delete"),
]
