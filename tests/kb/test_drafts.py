import pytest
from django.db import IntegrityError

from kb import drafts
from kb.parts import part_data
from kb.yaml_file import from_yaml
from tabular.errors import InputError
from tests.kb.examples import CUSTOMERS

pytestmark = pytest.mark.django_db


@pytest.fixture
def kb():
    return drafts.create(from_yaml(CUSTOMERS))


def test_a_draft_holds_the_document_it_was_made_from(kb):
    assert drafts.to_document(kb) == from_yaml(CUSTOMERS)
    assert kb.latest_version is None


def test_a_version_keeps_what_was_published(kb):
    first = drafts.publish(kb)
    assert drafts.publish(kb) == first
    city = kb.domains.get(name="City")
    drafts.save_part(city, part_data(city) | {"name": "Town"})

    assert drafts.has_unpublished_changes(kb)
    assert drafts.publish(kb).number == kb.latest_version.number == 2
    assert kb.latest_version.to_document().composites[0].domains == ["Town", "State"]
    assert kb.versions.get(number=1).to_document() == from_yaml(CUSTOMERS)
    with pytest.raises(IntegrityError):
        first.save()


def test_names_differ_by_more_than_case(kb):
    with pytest.raises(InputError, match="already a knowledge base named 'CUSTOMERS'"):
        drafts.create(from_yaml(CUSTOMERS), name="CUSTOMERS")
    assert [drafts.copy(kb).name for _ in range(2)] == ["Customers (copy)", "Customers (copy) 2"]


def test_a_change_that_breaks_a_rule_changes_nothing(kb):
    founded = kb.domains.get(name="Founded")
    with pytest.raises(InputError, match="Rule 'By name', element 'Founded': only numbers and dates take a tolerance"):
        drafts.save_part(founded, part_data(founded) | {"type": "text"})
    assert drafts.to_document(kb) == from_yaml(CUSTOMERS)


def test_a_domain_in_use_is_not_deleted(kb):
    with pytest.raises(InputError, match=r"“City” .* composite “Location”, rule “By location”"):
        drafts.delete(kb.domains.get(name="City"))
    drafts.delete(kb)
    assert not type(kb).objects.exists()
