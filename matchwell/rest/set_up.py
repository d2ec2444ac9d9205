"""A project's settings as JSON. The set-up page's own form fills in the defaults and judges them."""

from typing import Annotated, Any, Literal

from django import forms
from pydantic import Field

from matching.cleanse.forms import CleanseForm
from matching.engine.fuzzy.options import MOST_COLUMNS
from matching.fuzzy.forms import saved_values
from matching.grouping.forms import GroupingForm
from matching.lookup.forms import LookupForm
from matching.match.forms import OTHER, MatchForm
from matching.models import Project
from matchwell.rest.shapes import Id, Name, Request, Share, Text
from tabular.errors import InputError

Values = dict[str, Any]
Mapping = Annotated[dict[Name, Text] | None, Field(description="Each domain's column. By default they map by name.")]


class Against(Request):
    key: Text | None = None
    mapping: Mapping = None
    across_only: bool | None = None
    pairing: Literal["many-to-many", "many-to-one", "one-to-one"] | None = None


class MatchSettings(Request):
    key: Text | None = Field(None, description="By default a column that is named like a key and is one; '' for none.")
    mapping: Mapping = None
    clusters: Literal["bounded", "chained", "overlapping"] | None = None
    min_score: float | None = Field(None, ge=50, le=100)
    against: Against | None = Field(None, description="For `other_table`.")


class CleanseSettings(Request):
    mapping: Mapping = None


class Column(Request):
    column: Text
    reference_column: Text | None = Field(None, description="For a lookup. By default, the one of the same name.")
    match: Literal["fuzzy", "exact"] = "fuzzy"
    weight: float | None = None
    minimum: Share | None = None
    numbers: Literal["neither", "leading", "trailing", "both"] = "neither"
    domain: Name | None = None


_USUAL = {"match": "fuzzy", "numbers": "neither"}


class GroupSettings(Request):
    columns: list[Column] | None = Field(None, min_length=1, max_length=MOST_COLUMNS)
    threshold: Share | None = None
    delimiters: Text | None = None
    case_counts: bool | None = None
    accents_count: bool | None = None
    exhaustive: bool | None = None


class LookupSettings(GroupSettings):
    top: int | None = None
    similar_from: Share | None = None
    confident_above: Share | None = None
    keep: list[Text] | None = Field(None, description="The reference's columns to copy. By default, all.")
    index_mode: Literal["throw-away", "store", "keep-current", "reuse"] | None = None
    index_name: Name | None = None
    key: Text | None = None
    reference_key: Text | None = None


class Described(Request):
    """What is left out stays as it was, or in a new project takes its default."""

    name: Name | None = None
    table: Id | None = None
    knowledge_base: Id | None = None


class MatchProject(Described):
    kind: Literal["match"]
    other_table: Id | None = Field(None, description="A second table to match against.")
    settings: MatchSettings = MatchSettings()


class LookupProject(Described):
    kind: Literal["lookup"]
    other_table: Id | None = Field(None, description="The reference.")
    settings: LookupSettings = LookupSettings()


class GroupProject(Described):
    kind: Literal["group"]
    settings: GroupSettings = GroupSettings()


class CleanseProject(Described):
    kind: Literal["cleanse"]
    settings: CleanseSettings = CleanseSettings()


AnyProject = Annotated[MatchProject | LookupProject | GroupProject | CleanseProject, Field(discriminator="kind")]


def set_up(project: Project, described: AnyProject, who: str) -> Project:
    """The project with its new settings, unsaved."""
    if described.kind != project.kind_name:
        raise InputError(f"This project's kind is '{project.kind_name}', and a kind cannot be changed.")
    links = described.model_dump(exclude_unset=True, exclude={"kind", "settings"})
    settings = described.settings.model_dump(exclude_unset=True)
    if described.kind in ("lookup", "group"):
        return _compared(project, links, settings)
    against = settings.pop("against", None) or {}
    given = links | _flat(settings) | {f"{OTHER}{name}": value for name, value in _flat(against).items()}
    given |= {name: against[name] for name in ("across_only", "pairing") if name in against}
    given = {name: value for name, value in given.items() if name not in (f"{OTHER}across_only", f"{OTHER}pairing")}
    form_class = MatchForm if described.kind == "match" else CleanseForm
    # The page takes `clusters` as a sign that the whole form was sent, and would then forget what is saved.
    blank = form_class(project, {name: value for name, value in given.items() if name != "clusters"}, bound=False)
    form = form_class(project, _values(blank) | given, bound=True)
    require_valid(form)
    if unknown := [name for name in given if name not in form.fields]:
        raise InputError(f"The mapping names '{unknown[0].partition('map-')[2]}', which this project cannot use.")
    return form.apply(who)


def _compared(project: Project, links: Values, settings: Values) -> Project:
    is_lookup = project.kind_name == "lookup"
    if not (columns := settings.pop("columns", None) or project.settings.get("columns")):
        raise InputError("Name the columns to compare, in settings.columns.")
    saved = saved_values(Project(**_links_of(project), settings=project.settings | {"columns": []}))
    given = saved | {{"table": "source", "other_table": "reference"}.get(name, name): links[name] for name in links}
    given |= settings | ({"copied": "all" if settings["keep"] is None else "chosen"} if "keep" in settings else {})
    given["reused"] = given.get("index_name") if given.get("index_mode") == "reuse" else None
    for place, column in enumerate(columns):
        paired = {"reference_column": column.get("reference_column") or column["column"]} if is_lookup else {}
        given |= {f"c{place}-{name}": value for name, value in (_USUAL | column | paired).items()}
    form_class = LookupForm if is_lookup else GroupingForm
    given = {name: value for name, value in given.items() if value is not None and (value != "" or name != "name")}
    form = form_class(project, _values(form_class(project, given, bound=False)) | given, bound=True)
    require_valid(form, *form.rows)
    return form.apply()


def _links_of(project: Project) -> Values:
    return {name: getattr(project, name) for name in ("name", "table_id", "other_table_id", "knowledge_base_id")}


def _flat(settings: Values) -> Values:
    mapping = {f"map-{name}": column for name, column in (settings.get("mapping") or {}).items()}
    return {name: "" if value is None else value for name, value in settings.items() if name != "mapping"} | mapping


def _values(form: forms.Form) -> Values:
    return {field.name: field.value() for field in form}


def require_valid(form: forms.BaseForm, *parts: forms.Form) -> None:
    if not form.is_valid():
        named = [
            f"{field.label or field.name}: {' '.join(map(str, field.errors))}"
            for each in (form, *parts)
            for field in each
            if field.errors
        ]
        raise InputError(" ".join(named or map(str, form.non_field_errors())))
