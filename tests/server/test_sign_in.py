from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from access.models import User
from matchwell.models import SignInLink
from matchwell.sign_in import new_link, revoke
from tabular.errors import InputError

pytestmark = pytest.mark.django_db


def signed_in_as(visitor):
    user = visitor.session.get("_auth_user_id")
    return user and User.objects.get(pk=user).username


def test_a_link_signs_in_once():
    link, first, second = new_link(""), Client(), Client()
    assert first.get(link).url == "/"
    assert signed_in_as(first) == "steward"
    refusal = second.get(link)
    assert (refusal.status_code, signed_in_as(second)) == (403, None)
    assert "used already" in refusal.text


def test_its_user_may_open_a_used_link_again():
    link, visitor = new_link(""), Client()
    visitor.get(link)
    assert visitor.get(link).url == "/"


def test_a_link_preview_does_not_spend_the_link():
    link, visitor = new_link(""), Client()
    Client().head(link)
    visitor.get(link)
    assert signed_in_as(visitor) == "steward"


def test_a_link_expires():
    link = new_link("")
    SignInLink.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert Client().get(link).status_code == 403


def test_the_database_holds_no_usable_link():
    token = new_link("").split("/")[-2]
    stored = SignInLink.objects.get().token_hash
    assert token not in stored
    assert Client().get(f"/sign-in/{stored}/").status_code == 403


def test_each_person_gets_their_own_user():
    visitor = Client()
    visitor.get(new_link("", "ana@example.com"))
    assert signed_in_as(visitor) == "ana@example.com"


def test_a_bad_user_name_is_refused():
    with pytest.raises(InputError, match="cannot be a user name"):
        new_link("", "Ana Lima")


def test_signing_out_ends_the_session(client):
    assert client.post("/sign-out/").url == "/sign-in/"
    assert client.get("/").url == "/sign-in/?next=/"


def test_htmx_leaves_the_page_when_the_session_has_ended():
    assert Client().get("/", follow=True)["HX-Redirect"] == "/sign-in/"


def test_revoking_ends_sessions_and_links_for_good():
    ana, other = Client(), Client()
    ana.get(new_link("", "ana"))
    other.get(new_link("", "ben"))
    unused = new_link("", "ana")
    revoke("ana")
    new_link("", "ana")
    assert ana.get("/").url == "/sign-in/?next=/"
    assert Client().get(unused).status_code == 403
    assert other.get("/").url == "/projects/"
    with pytest.raises(InputError, match=r"no user named 'cy'\. The users are ana, ben"):
        revoke("cy")
