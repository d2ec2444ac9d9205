"""Where one cell differs from another."""

from difflib import SequenceMatcher

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

LONGEST_SHOWN = 200
# Below this, marking single letters would only scatter marks over two unrelated values.
ALIKE = 0.6


def highlighted(cell: str, other: str | None) -> SafeString:
    """The cell as HTML, marked where it differs from the other in more than letter case."""
    text = shortened(cell)
    if other is None or cell.lower() == other.lower():
        return escape(text)
    if not cell:
        return mark_safe('<span class="blank">blank</span>')
    matcher = SequenceMatcher(None, _letters(shortened(other)), _letters(text), autojunk=False)
    if not ALIKE <= matcher.ratio() < 1:
        return format_html("<mark>{}</mark>", text)
    parts = []
    for change, _, _, start, end in matcher.get_opcodes():
        part = escape(text[start:end])
        parts.append(part if change == "equal" else f"<mark>{part}</mark>")
    return mark_safe("".join(parts))


def shortened(cell: str) -> str:
    return cell if len(cell) <= LONGEST_SHOWN else cell[:LONGEST_SHOWN] + "…"


def _letters(text: str) -> list[str]:
    # One by one, because lower-casing a whole text can change its length.
    return [letter.lower() for letter in text]
