"""How a grouping is set up."""

from matching.fuzzy.forms import ComparisonForm, share_field


class GroupingForm(ComparisonForm):
    threshold = share_field(initial=0.8, help_text=ComparisonForm.base_fields["threshold"].help_text)
