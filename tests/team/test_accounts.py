import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.test import Client
from django.utils import timezone

from access.models import User
from matchwell.models import SignInAttempt
from matchwell.sign_in import new_link, starting_link
from tabular.errors import InputError
from tests.fixtures.team import person

pytestmark = pytest.mark.django_db

PASSWORD = "heron under the bridge"
NEW = {"new_password1": PASSWORD, "new_password2": PASSWORD}


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def ana():
    client = Client()
    client.get(new_link("", "ana"))
    assert client.post("/account/password/", NEW).status_code == 302
    return client


def sign_in(name, password, query="", **options):
    return Client(**options).post(f"/sign-in/{query}", {"username": name, "password": password})


def test_the_first_user_is_an_administrator_with_no_password():
    starting_link("")
    new_link("", "ben")
    users = [(user.username, user.role, user.has_usable_password()) for user in User.objects.all()]
    assert users == [("ben", "operator", False), ("steward", "administrator", False)]
    assert 'type="password"' not in Client().get("/sign-in/").text


def test_no_link_is_printed_once_an_administrator_has_a_password(ana):
    assert starting_link("") is None


def test_a_password_signs_in_and_returns_to_this_site_only(ana):
    assert sign_in("ANA", PASSWORD, "?next=/tables/").url == "/tables/"
    assert sign_in("ana", PASSWORD, "?next=https://elsewhere.example/").url == "/"
    assert "is not right" in sign_in("ana", "wrong").text
    assert "is not right" in sign_in("nobody", "wrong").text


@pytest.mark.parametrize("name", ["ana", "nobody"])
def test_guessing_is_stopped_for_a_while_whether_or_not_the_user_exists(ana, name):
    guesses = [sign_in(name.upper() if n % 2 else name, "wrong", REMOTE_ADDR=f"10.0.0.{n}") for n in range(6)]
    assert [guess.status_code for guess in guesses] == [200] * 5 + [429]
    assert sign_in(name, PASSWORD).status_code == 429
    SignInAttempt.objects.update(when=timezone.now() - timedelta(minutes=16))
    assert sign_in(name, PASSWORD).status_code == (302 if name == "ana" else 200)


def test_one_address_cannot_try_every_name(ana):
    SignInAttempt.objects.bulk_create(SignInAttempt(name=str(n), address="127.0.0.1") for n in range(100))
    assert sign_in("ana", PASSWORD).status_code == 429
    assert sign_in("ana", PASSWORD, REMOTE_ADDR="10.0.0.1").status_code == 302


def test_a_link_lets_a_locked_out_user_replace_their_password(ana):
    for _ in range(5):
        sign_in("ana", "wrong")
    again = Client()
    again.get(new_link("", "ana"))
    again.post("/account/password/", dict.fromkeys(NEW, "otter beside the weir"))
    assert sign_in("ana", "otter beside the weir").status_code == 302
    assert ana.get("/tables/").status_code == 302


def test_changing_a_password_otherwise_needs_the_old_one(ana):
    client = Client()
    client.post("/sign-in/", {"username": "ana", "password": PASSWORD})
    assert "old_password" in client.post("/account/password/", NEW).context["form"].errors
    weak = dict.fromkeys(NEW, "short") | {"old_password": PASSWORD}
    assert "at least 12" in client.post("/account/password/", weak).text


def test_an_administrator_adds_changes_and_shuts_out_a_user():
    ada, ben = person("ada", "administrator"), Client()
    ben.get(ada.post("/manage/users/new/", {"username": "ben", "role": "operator"}).context["link"])
    page = f"/manage/users/{User.objects.get(username='ben').pk}/"
    assert "Only an editor" in ben.get("/knowledge/new/").text
    ada.post(page, {"role": "editor", "is_active": "on"})
    assert ben.get("/knowledge/new/").status_code == 200
    ada.post(page, {"role": "editor"})
    assert ben.get("/knowledge/new/").status_code == 302
    with pytest.raises(InputError, match="may not sign in"):
        new_link("", "ben")
    assert "already a user" in ada.post("/manage/users/new/", {"username": "BEN", "role": "editor"}).text


@pytest.mark.parametrize("change", [{"role": "editor", "is_active": "on"}, {"role": "administrator"}])
def test_the_last_administrator_stays(change):
    ada = person("ada", "administrator")
    assert "only administrator" in ada.post(f"/manage/users/{ada.user.pk}/", change).text
    assert User.objects.get().is_administrator


def test_the_team_set_up_passes_djangos_deployment_checks(tmp_path):
    team = {
        "MATCHWELL_DATA_DIR": str(tmp_path),
        "MATCHWELL_URL": "https://match.example.com",
        "MATCHWELL_DATABASE_URL": "postgresql://matchwell@127.0.0.1/matchwell",
        "MATCHWELL_REDIS_URL": "redis://127.0.0.1/0",
    }
    command = [sys.executable, Path(__file__).parents[2] / "manage.py", "check", "--deploy"]
    result = subprocess.run(command, env=os.environ | team, capture_output=True, text=True)
    assert result.stdout == "System check identified no issues (0 silenced).\n", result.stderr
