from django.urls import path

from matching.cleanse import views

urlpatterns = [
    path("runs/<int:pk>/values/", views.values, name="cleanse-values"),
    path("runs/<int:pk>/values/teach/", views.teach, name="cleanse-teach"),
]
