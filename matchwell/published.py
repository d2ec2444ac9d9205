"""Published knowledge bases, for the commands that take one by name."""

from kb.document import Document
from matchwell.startup import has_database, start_django
from tabular.errors import InputError


def load_published(name: str) -> Document:
    """The latest published version of the server's knowledge base with this name."""
    start_django()
    from kb.models import KnowledgeBase

    kb = KnowledgeBase.objects.filter(name__iexact=name).first() if has_database() else None
    if kb is None:
        raise InputError(f"There is no knowledge base file, or published knowledge base, named '{name}'.")
    if version := kb.latest_version:
        return version.to_document()
    raise InputError(f"The knowledge base '{kb.name}' has not been published yet. Publish it in the browser.")
