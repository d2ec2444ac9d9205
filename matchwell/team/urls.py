from django.urls import include, path

from matchwell.team import sharing
from matchwell.team.views import account, activity, connections, health, members, users

for_everyone = [
    path("health/", health.health, name="health"),
    path("activity/", activity.page, name="activity"),
    path("account/", account.page, name="account"),
    path("account/password/", account.password, name="password"),
    path("account/tokens/<int:pk>/revoke/", account.revoke_token, name="revoke-token"),
    *(
        path(f"members/{kind}/<int:pk>/", members.page, {"model": model}, name=f"members-of-{kind}")
        for kind, model in sharing.KINDS.items()
    ),
]
for_administrators = [
    path("users/", users.index, name="users"),
    path("users/new/", users.create, name="new-user"),
    path("users/<int:pk>/", users.edit, name="user"),
    path("users/<int:pk>/link/", users.link, name="user-link"),
    path("users/<int:pk>/sign-out/", users.sign_out, name="user-sign-out"),
    path("connections/", connections.index, name="connections"),
    path("connections/new/", connections.edit, name="new-connection"),
    path("connections/<int:pk>/", connections.edit, name="connection"),
    path("connections/<int:pk>/test/", connections.try_out, name="try-connection"),
    path("connections/<int:pk>/delete/", connections.delete, name="delete-connection"),
]
urlpatterns = [path("", include((for_everyone, "team"))), path("manage/", include((for_administrators, "manage")))]
