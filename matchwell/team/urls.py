from django.urls import include, path

from matchwell.team import sharing
from matchwell.team.views import account, members, users

for_everyone = [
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
]
urlpatterns = [path("", include((for_everyone, "team"))), path("manage/", include((for_administrators, "manage")))]
