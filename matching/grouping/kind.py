from functools import partial

from matching.fuzzy.set_up import set_up
from matching.grouping import downloads, run
from matching.grouping.forms import GroupingForm
from matching.grouping.views import results
from matching.kinds import Kind

KIND = Kind(
    label="Grouping",
    description="Collapse the different spellings in a column to one canonical value each. It needs no rules.",
    set_up=partial(set_up, GroupingForm),
    perform=run.perform,
    results=results.results,
    downloads=downloads.downloads,
    outcome=results.outcome,
)
