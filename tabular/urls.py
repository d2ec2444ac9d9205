from django.urls import URLPattern

app_name = "tabular"
urlpatterns: list[URLPattern] = []
