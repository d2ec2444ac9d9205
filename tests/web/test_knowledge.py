import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from kb import drafts
from kb.forms.rule import unsaved_rule
from kb.models import KnowledgeBase
from kb.yaml_file import from_yaml
from tabular.errors import InputError
from tabular.uploads import store_frame
from tests.kb.examples import CUSTOMERS
from tests.kb.pages import opened, text


@pytest.fixture
def kb(client):
    return drafts.create(from_yaml(CUSTOMERS))


def test_saving_each_page_untouched_changes_nothing(client, kb):
    for part in (*kb.domains.all(), *kb.composites.all(), *kb.rules.all()):
        url = part.get_absolute_url()
        assert client.post(url, opened(client, url)).status_code == 302
    assert drafts.to_document(kb) == from_yaml(CUSTOMERS)


def test_a_file_is_imported_published_and_exported(client):
    client.post(reverse("kb:import"), {"document": SimpleUploadedFile("kb.yaml", CUSTOMERS.encode("utf-16"))})
    kb = KnowledgeBase.objects.get()
    assert "Published as version 1" in text(client.post(reverse("kb:publish", args=[kb.pk]), follow=True))
    assert "Version 1" in text(client.get(reverse("kb:list")))
    for url in (reverse("kb:export", args=[kb.pk]), reverse("kb:version-export", args=[kb.pk, 1])):
        assert from_yaml(client.get(url).content) == from_yaml(CUSTOMERS)


def test_a_bad_file_is_explained(client):
    response = client.post(reverse("kb:import"), {"document": SimpleUploadedFile("kb.yaml", b"name: A\nrulez: []")})
    assert "The key 'rulez' is unknown." in text(response)
    assert not KnowledgeBase.objects.exists()


def test_terms_can_be_typed_or_pasted(client, kb):
    url = kb.domains.get(name="City").get_absolute_url()
    client.post(url, opened(client, url) | {"terms": "St = Saint\r\n\r\nMt\tMount\r\nThe =", "missing": " none \r\n"})
    city = drafts.to_document(kb).domain("City")
    assert (city.terms, city.missing) == ({"St": "Saint", "Mt": "Mount", "The": ""}, ["none"])


def test_a_refused_rule_keeps_what_was_typed(client, kb):
    url = kb.rules.first().get_absolute_url()
    response = client.post(url, opened(client, url) | {"elements-0-weight": "61"})
    assert "Rule 'By name': the weights total 91; they must total 100." in text(response)
    assert 'value="61"' in text(response)
    assert drafts.to_document(kb) == from_yaml(CUSTOMERS)


def test_an_unsaved_rule_can_be_tried(client, kb):
    typed = opened(client, kb.rules.first().get_absolute_url()) | {"name": "", "elements-1-DELETE": "on"}
    with pytest.raises(InputError, match="the weights total 70"):
        unsaved_rule(kb, typed)
    (rule,) = unsaved_rule(kb, typed | {"elements-0-weight": "100"}).rules
    assert [element.domain for element in rule.elements] == ["Customer name", "State"]


def test_edits_to_different_settings_are_both_kept(client, kb):
    url = kb.rules.first().get_absolute_url()
    page = opened(client, url)
    client.post(url, page | {"min_score": "90"})
    client.post(url, page | {"name": "Renamed"})
    assert (kb.rules.first().name, kb.rules.first().min_score) == ("Renamed", 90)


def test_an_edit_replaces_someone_elses_only_after_a_warning(client, kb):
    url = kb.rules.first().get_absolute_url()
    page = opened(client, url)
    client.post(url, page | {"min_score": "90"})
    warned = client.post(url, page | {"min_score": "70"})
    assert "Someone else changed this while you were editing: minimum score changed from 80 to 90." in text(warned)
    assert kb.rules.first().min_score == 90
    client.post(url, page | {"min_score": "70", "seen": warned.context["form"]["seen"].value()})
    assert kb.rules.first().min_score == 70


def test_rules_are_copied_moved_and_deleted(client, kb):
    first, second = kb.rules.all()
    client.post(reverse("kb:rule-copy", args=[kb.pk, first.pk]))
    client.post(reverse("kb:rule-move", args=[kb.pk, first.pk]), {"later": ""})
    assert [rule.name for rule in kb.rules.all()] == ["By location", "By name", "By name (copy)"]
    client.post(reverse("kb:rule-delete", args=[kb.pk, second.pk]))
    assert [rule.name for rule in kb.rules.all()] == ["By name", "By name (copy)"]


def test_a_domain_in_use_names_its_users(client, kb):
    url = reverse("kb:domain-delete", args=[kb.pk, kb.domains.get(name="Founded").pk])
    assert "used by: rule “By name”" in text(client.post(url))


def test_domains_come_from_a_tables_columns(client, kb):
    upload = store_frame("Shops", pl.DataFrame({"city": ["Leeds"], "Opened": ["2020-01-31"]}))
    url = reverse("kb:columns", args=[kb.pk], query={"table": upload.pk})
    columns = client.get(url).context["columns"]
    assert [(column["use"].value(), column["type"].value()) for column in columns] == [(False, "text"), (True, "date")]
    typed = {field.html_name: field.value() for form in (columns.management_form, *columns) for field in form}
    typed = {name: value for name, value in typed.items() if value is not None}
    assert "Two domains are named 'City'" in text(client.post(url, typed | {"form-0-use": True}))
    client.post(url, typed)
    assert drafts.to_document(kb).domain("Opened").type == "date"
