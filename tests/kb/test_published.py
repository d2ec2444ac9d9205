import pytest

from kb import drafts
from kb.yaml_file import from_yaml
from matchwell.published import load_published
from tabular.errors import InputError
from tests.kb.examples import CUSTOMERS


def test_a_name_gives_the_latest_published_version(db, settings):
    settings.DATABASE_URL = "the test database"
    with pytest.raises(InputError, match="published knowledge base, named 'customers'"):
        load_published("customers")
    kb = drafts.create(from_yaml(CUSTOMERS))
    with pytest.raises(InputError, match="has not been published yet"):
        load_published("customers")
    drafts.publish(kb)
    drafts.delete(kb.rules.first())
    assert load_published("customers") == from_yaml(CUSTOMERS)
