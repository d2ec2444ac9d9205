"""Knowledge bases. A draft or a version travels as the document that the YAML file holds."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Body, File, Form, Router, Status, UploadedFile
from pydantic import Field

from kb import drafts
from kb.document import Document, check
from kb.forms.bases import LARGEST_FILE_MB
from kb.models import KnowledgeBase, Version
from kb.yaml_file import from_yaml
from matchwell.rest.shapes import Name, Page, Paging, Reply, Request, Text
from tabular.errors import InputError

router = Router(tags=["Knowledge bases"])

_EXAMPLE = {
    "name": "Shops",
    "domains": [{"name": "Name"}],
    "rules": [{"name": "By name", "elements": [{"domain": "Name", "weight": 100}]}],
}
Described = Annotated[dict[str, Any], Field(description="The keys of the YAML file.", examples=[_EXAMPLE])]


class VersionReply(Reply):
    number: int
    published: datetime
    published_by: str
    changes: list[str]


class KnowledgeBaseReply(Reply):
    id: int
    name: str
    edited: datetime
    latest_version: VersionReply | None


class Draft(Request):
    document: Described
    stamp: Text | None = Field(None, description="As it was read. If the draft has changed since, nothing is replaced.")


@router.get("/knowledge-bases", response=Page[KnowledgeBaseReply])
def list_knowledge_bases(request: HttpRequest, window: Paging) -> Any:
    return window.of_query(KnowledgeBase.objects.all())


@router.post("/knowledge-bases", response={201: KnowledgeBaseReply})
def create_knowledge_base(request: HttpRequest, draft: Body[Draft]) -> Any:
    """As an unpublished draft."""
    return Status(201, drafts.create(check(draft.document)))


@router.post("/knowledge-bases/import", response={201: KnowledgeBaseReply})
def import_knowledge_base(request: HttpRequest, file: File[UploadedFile], name: Form[Name | None] = None) -> Any:
    """From a YAML file, as an unpublished draft."""
    if (file.size or 0) > LARGEST_FILE_MB * 2**20:
        raise InputError(f"The file is larger than {LARGEST_FILE_MB} MB.")
    return Status(201, drafts.create(from_yaml(file.read()), name=name))


@router.get("/knowledge-bases/{int:kb_id}", response=KnowledgeBaseReply)
def get_knowledge_base(request: HttpRequest, kb_id: int) -> Any:
    return get_object_or_404(KnowledgeBase, pk=kb_id)


@router.delete("/knowledge-bases/{int:kb_id}", response={204: None})
def delete_knowledge_base(request: HttpRequest, kb_id: int) -> None:
    drafts.delete(get_object_or_404(KnowledgeBase, pk=kb_id))


@router.get("/knowledge-bases/{int:kb_id}/draft", response=Draft)
def get_draft(request: HttpRequest, kb_id: int) -> Any:
    return _draft(get_object_or_404(KnowledgeBase, pk=kb_id))


@router.put("/knowledge-bases/{int:kb_id}/draft", response=Draft)
def replace_draft(request: HttpRequest, kb_id: int, draft: Body[Draft]) -> Any:
    """The knowledge base keeps its name and its versions."""
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    drafts.replace_draft(kb, check(draft.document), draft.stamp).refresh_from_db()
    return _draft(kb)


@router.get("/knowledge-bases/{int:kb_id}/versions", response=Page[VersionReply])
def list_versions(request: HttpRequest, kb_id: int, window: Paging) -> Any:
    return window.of_query(get_object_or_404(KnowledgeBase, pk=kb_id).versions.defer("document"))


@router.post("/knowledge-bases/{int:kb_id}/versions", response=VersionReply)
def publish(request: HttpRequest, kb_id: int) -> Any:
    """Publish the draft. If it has not changed, the answer is the latest version."""
    return drafts.publish(get_object_or_404(KnowledgeBase, pk=kb_id), request.user.get_username())


@router.get("/knowledge-bases/{int:kb_id}/versions/{int:number}", response=dict[str, Any])
def get_version(request: HttpRequest, kb_id: int, number: int) -> Any:
    """The version's document."""
    return _described(get_object_or_404(Version, knowledge_base=kb_id, number=number).to_document())


def _draft(kb: KnowledgeBase) -> Draft:
    return Draft(document=_described(drafts.to_document(kb)), stamp=kb.stamp)


def _described(document: Document) -> dict[str, Any]:
    return document.model_dump(mode="json", exclude_defaults=True)
