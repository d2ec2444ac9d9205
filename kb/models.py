"""A knowledge base's draft, and its published versions. What makes a draft valid is in `kb.document` alone."""

from typing import Any

from django.db import models
from django.db.models.functions import Lower
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from access.models import Guarded, Shared
from kb.document import Document, check


class KnowledgeBase(Shared):
    name = models.CharField(max_length=200)
    edited = models.DateTimeField(default=timezone.now)
    clusters = models.CharField(max_length=20, default="bounded")

    class Meta:
        ordering = [Lower("name")]
        constraints = [models.UniqueConstraint(Lower("name"), name="one_knowledge_base_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("kb:detail", args=[self.pk])

    @property
    def stamp(self) -> str:
        """Differs after each edit of the draft."""
        return self.edited.isoformat()

    @property
    def latest_version(self) -> Version | None:
        return self.versions.first()


class Domain(Guarded):
    class Type(models.TextChoices):
        TEXT = "text", "Text"
        INTEGER = "integer", "Whole number"
        DECIMAL = "decimal", "Decimal number"
        DATE = "date", "Date"

    class Kind(models.TextChoices):
        PERSON_NAME = "person-name", "Person name"
        ORGANISATION = "organisation", "Organisation"
        STREET_ADDRESS = "street-address", "Street address"
        EMAIL = "email", "Email address"
        PHONE = "phone", "Phone number"
        POSTCODE = "postcode", "Postcode"
        CODE = "code", "Code"
        COUNTRY = "country", "Country"
        US_STATE = "us-state", "US state"

    knowledge_base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="domains")
    name = models.CharField(max_length=200)
    linked_to = models.ForeignKey("self", models.RESTRICT, null=True, related_name="links")
    type = models.CharField(max_length=20, choices=Type, default=Type.TEXT)
    kind = models.CharField(max_length=20, choices=Kind, blank=True)
    complete = models.BooleanField(default=False)
    # Lists are read and published whole, so each is one field.
    missing = models.JSONField(default=list)
    terms = models.JSONField(default=dict)
    rules = models.JSONField(default=list)
    values = models.JSONField(default=list)
    synonyms = models.JSONField(default=dict)
    corrections = models.JSONField(default=dict)
    invalid = models.JSONField(default=list)
    dismissed = models.JSONField(default=dict)  # The values whose proposal as each status was rejected.
    must_agree = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("kb:domain-edit", args=[self.knowledge_base_id, self.pk])

    @property
    def source(self) -> Domain:
        """The domain that holds this one's knowledge."""
        return self.linked_to or self

    def knows(self) -> list[str]:
        counts = {
            "value": len(self.values) + len(self.synonyms),
            "synonym": sum(map(len, self.synonyms.values())),
            "correction": len(self.corrections),
            "invalid value": len(self.invalid),
            "missing value": len(self.missing),
            "term": len(self.terms),
            "rule": len(self.rules),
        }
        return [f"{count:,} {noun}{pluralize(count)}" for noun, count in counts.items() if count]


class Composite(Guarded):
    class Parsing(models.TextChoices):
        DELIMITER = "delimiter", "At each separator"
        IN_ORDER = "in-order", "A word for each member, in order"
        KNOWN_VALUES = "known-values", "By the members' known values and rules"

    knowledge_base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="composites")
    name = models.CharField(max_length=200)
    parse = models.CharField(max_length=20, choices=Parsing, default=Parsing.DELIMITER)
    delimiter = models.TextField(default=",")
    rules = models.JSONField(default=list)  # As in a document, but with domains' ids, which outlast their names.
    must_agree = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("kb:composite-edit", args=[self.knowledge_base_id, self.pk])


class Member(Guarded):
    """A domain's place in a composite. Members and elements are rewritten together, so their ids give their order."""

    composite = models.ForeignKey(Composite, models.CASCADE, related_name="members")
    domain = models.ForeignKey(Domain, models.RESTRICT, related_name="memberships")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.domain} in {self.composite}"


class Rule(Guarded):
    knowledge_base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="rules")
    name = models.CharField(max_length=200)
    min_score = models.FloatField(default=80)
    position = models.PositiveIntegerField()

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("kb:rule-edit", args=[self.knowledge_base_id, self.pk])


class Element(Guarded):
    class Match(models.TextChoices):
        SIMILAR = "similar", "Similar"
        EXACT = "exact", "Exact"
        PREREQUISITE = "prerequisite", "Prerequisite"

    class Comparer(models.TextChoices):
        WORDS = "words", "Words (typos, order, initials)"
        EDIT_DISTANCE = "edit-distance", "Edit distance"
        JARO_WINKLER = "jaro-winkler", "Jaro-Winkler"
        SOUNDS_ALIKE = "sounds-alike", "Sounds alike"
        RARE_FRAGMENTS = "rare-fragments", "Rare fragments (long text)"

    class IfMissing(models.TextChoices):
        NEUTRAL = "neutral", "Counts neither way"
        MISMATCH = "mismatch", "Counts as a mismatch"
        MATCH = "match", "Matches another blank"
        UNKNOWN = "unknown", "Always scores 50"

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="elements")
    domain = models.ForeignKey(Domain, models.RESTRICT, null=True, related_name="elements")
    composite = models.ForeignKey(Composite, models.RESTRICT, null=True, related_name="elements")
    match = models.CharField(max_length=20, choices=Match, default=Match.SIMILAR)
    weight = models.FloatField(null=True)
    comparer = models.CharField(max_length=20, choices=Comparer, default=Comparer.WORDS)
    tolerance = models.TextField(blank=True)
    if_missing = models.CharField(max_length=20, choices=IfMissing, default=IfMissing.NEUTRAL)
    levels = models.JSONField(default=dict)
    rarity = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(domain=None) ^ models.Q(composite=None), name="element_compares_one_thing"
            )
        ]

    def __str__(self) -> str:
        return f"{self.domain or self.composite} in {self.rule}"


class Version(Guarded):
    """A draft as it stood when it was published. Runs refer to it, so it never changes."""

    knowledge_base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    document = models.JSONField()
    changes = models.JSONField(default=list)  # Since the version before, in words.
    published_by = models.CharField(max_length=150, blank=True)
    published = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint("knowledge_base", "number", name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.knowledge_base}, version {self.number}"

    def save(self, *args: Any, **options: Any) -> None:
        # Always an insert, so the database refuses a version that is saved again.
        options["force_insert"] = True
        super().save(*args, **options)

    def get_absolute_url(self) -> str:
        return reverse("kb:version", args=[self.knowledge_base_id, self.number])

    def to_document(self) -> Document:
        return check(self.document, stored=True)
