import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from kb import drafts, values
from kb.models import KnowledgeBase
from kb.starters import STARTERS, starter
from kb.yaml_file import from_yaml
from tabular.uploads import store
from tests.kb.examples import CUSTOMERS
from tests.kb.pages import opened, text


@pytest.fixture
def kb(client):
    return drafts.create(from_yaml(CUSTOMERS))


def url(name, kb, domain="State", **query):
    return reverse(f"kb:{name}", args=[kb.pk, kb.domains.get(name=domain).pk], query=query)


def listed(kb, domain="State"):
    return set(values.listed(kb.domains.get(name=domain)).rows())


def test_values_are_added_found_and_removed(client, kb):
    typed = {"synonyms": "Oregon = OR\nWASHINGTON", "corrections": "Oregan = Oregon", "invalid": "Test"}
    assert "Added 4 values" in text(client.post(url("values-add", kb), typed, follow=True))
    found = client.get(url("values", kb, q="ÓREG")).context["entries"]
    assert [entry["value"] for entry in found] == ["Oregon", "OR", "Oregan"]
    client.post(url("values", kb), {"ticked": ["Oregon", "Wash."], "action": "remove"})
    client.post(url("values", kb), {"ticked": ["Test"], "action": "correct"})
    assert listed(kb) == {("Washington", "correct", None), ("WA", "synonym", "Washington"), ("Test", "correct", None)}


def test_a_leader_is_the_listed_value_or_becomes_one(client, kb):
    client.post(url("values-add", kb), {"synonyms": "WASHINGTON = Wn", "corrections": "Ohoi = Ohio"})
    state = kb.domains.get(name="State")
    assert (state.synonyms, state.values) == ({"Washington": ["WA", "Wash.", "Wn"]}, ["Ohio"])


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"synonyms": "Western Australia = wa"}, "'wa' is listed under both 'Washington' and 'Western Australia'"),
        ({"corrections": "a = b\nb = a"}, "the corrections go round in a loop"),
    ],
)
def test_a_contradiction_is_refused(client, kb, typed, message):
    assert message in text(client.post(url("values-add", kb), typed))
    assert drafts.to_document(kb) == from_yaml(CUSTOMERS)


def test_a_synonym_can_become_the_leading_value_unless_someone_else_got_there_first(client, kb):
    edit = url("values-edit", kb, value="Washington", status="correct")
    client.post(edit, {"value": "Washington", "status": "synonym", "leader": "WA"})
    assert kb.domains.get(name="State").synonyms == {"WA": ["Wash.", "Washington"]}
    assert "someone else made it a synonym of 'WA'" in text(client.post(edit, {"value": "W", "status": "correct"}))


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_values_survive_a_spreadsheet(client, kb, format):
    client.post(url("values-add", kb), {"synonyms": "007", "corrections": "Wahs = WA", "invalid": "Test"})
    upload = store(SimpleUploadedFile(f"states.{format}", client.get(url(f"values-{format}", kb)).content))
    page = url("values-import", kb, "City", table=upload.pk)
    client.post(page, opened(client, page) | {"leading": "Value"})
    assert listed(kb, "City") == listed(kb)


def test_a_linked_domain_follows_its_source(client, kb):
    page = url("domain-edit", kb, "City")
    client.post(page, opened(client, page) | {"linked_to": "State"})
    client.post(url("values-add", kb, "City"), {"synonyms": "Oregon"})
    assert drafts.to_document(kb).domain("State").values == drafts.to_document(kb).domain("City").values == ["Oregon"]
    assert "domain “City”" in text(client.post(url("domain-delete", kb)))
    assert drafts.to_document(drafts.copy(kb)).domains == drafts.to_document(kb).domains
    drafts.delete(kb)


def test_a_domain_rule_is_tried_and_saved(client, kb):
    page = url("domain-rule-create", kb)
    typed = opened(client, page) | {"conditions-0-join": "and", "conditions-0-test": "length-at-most"}
    assert "Type some samples" in text(client.post(url("domain-rule-try", kb), typed))
    assert "needs 'value'" in text(client.post(url("domain-rule-try", kb), typed | {"samples": "Ohio"}))
    typed |= {"name": "Short", "conditions-0-value": "4", "samples": "Ohio\nWA\n-"}
    verdicts = client.post(url("domain-rule-try", kb), typed).context["verdicts"]
    assert verdicts == [("Ohio", "Valid"), ("WA", "Invalid"), ("-", "Missing")]
    assert "A valid value has a length of at most 4" in text(client.post(page, typed, follow=True))
    client.post(url("domain-rule-delete", kb), {"name": "Short"})
    assert drafts.to_document(kb) == from_yaml(CUSTOMERS)


def test_a_cross_domain_rule_outlasts_a_members_name(client, kb):
    ids = [kb.pk, kb.composites.get().pk]
    page = reverse("kb:composite-rule-create", args=ids)
    typed = opened(client, page) | {"name": "Seattle", "if-0-value": "Seattle", "then-0-value": "WA"}
    typed |= {"if-0-join": "and", "then-0-join": "and", "samples": "Seattle = OR\nSeattle = Washington"}
    verdicts = client.post(reverse("kb:composite-rule-try", args=ids), typed).context["verdicts"]
    assert [verdict for _, verdict in verdicts] == ["Corrected to Washington", "Valid"]
    client.post(page, typed)
    drafts.save_part(kb.domains.get(name="City"), {"name": "Town"})
    sentence = "If Town is equal to Seattle, then State is equal to WA"
    assert sentence in text(client.get(reverse("kb:composite-rules", args=ids)))


def test_a_version_is_restored_unless_the_draft_has_changed_unseen(client, kb):
    drafts.publish(kb)
    drafts.delete(kb.rules.first())
    assert drafts.publish(kb).changes == ["Removed the rule 'By name'."]
    assert "Added the rule 'By name'." in text(client.get(reverse("kb:version", args=[kb.pk, 1]), {"since": 2}))
    page = reverse("kb:version-restore", args=[kb.pk, 1])
    stale = opened(client, page)
    client.post(url("values-add", kb), {"synonyms": "Oregon"})
    refused = text(client.post(page, stale))
    assert "Someone changed the draft" in refused
    assert "removed the value 'Oregon'" in refused
    client.post(page, opened(client, page))
    assert drafts.to_document(kb) == from_yaml(CUSTOMERS)


@pytest.mark.parametrize("name", STARTERS)
def test_a_knowledge_base_can_begin_as_a_starter(client, name):
    client.post(reverse("kb:create"), {"name": "Mine", "starter": name})
    assert drafts.to_document(KnowledgeBase.objects.get(name="Mine")).rules == starter(name).rules
