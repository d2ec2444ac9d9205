"""Where one cell differs from another."""

import html
from difflib import SequenceMatcher
from functools import lru_cache

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

LONGEST_SHOWN = 200
# Below this, marking single letters would only scatter marks over two unrelated values.
ALIKE = 0.6


def highlighted(cell: str, other: str | None) -> SafeString:
    """The cell as HTML, marked where it differs from the other in more than letter case."""
    if other is None or cell.lower() == other.lower():
        return SafeString(html.escape(shortened(cell)))
    return _marked(shortened(cell), shortened(other)) if cell else mark_safe('<span class="blank">blank</span>')


@lru_cache(maxsize=4096)  # After a decision, nearly every cell of the page is shown again.
def _marked(text: str, other: str) -> SafeString:
    matcher = SequenceMatcher(None, _letters(other), _letters(text), autojunk=False)
    if not ALIKE <= matcher.ratio() < 1:
        return format_html("<mark>{}</mark>", text)
    parts = []
    for change, _, _, start, end in matcher.get_opcodes():
        part = html.escape(text[start:end])
        parts.append(part if change == "equal" else f"<mark>{part}</mark>")
    return mark_safe("".join(parts))


def shortened(cell: str) -> str:
    return cell if len(cell) <= LONGEST_SHOWN else cell[:LONGEST_SHOWN] + "…"


def _letters(text: str) -> list[str]:
    # One by one, because lower-casing a whole text can change its length.
    return [letter.lower() for letter in text]
