from django.urls import path

from matching.suggest import accuracy, improving, suggesting

urlpatterns = [
    path("suggest/", suggesting.choose_table, name="suggest"),
    path("suggest/<int:pk>/", suggesting.page, name="suggest-table"),
    path("runs/<int:pk>/improve/", improving.page, name="improve"),
    path("runs/<int:pk>/improve/use/", improving.use, name="use-improved"),
    path("runs/<int:pk>/accuracy/", accuracy.page, name="accuracy"),
]
