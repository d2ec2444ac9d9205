from matching.kinds import Kind
from matching.lookup import downloads, run
from matching.lookup.views import results, set_up

KIND = Kind(
    label="Lookup",
    description="Find each row's best match in a reference table, despite misspellings, and copy its columns.",
    set_up=set_up.set_up,
    perform=run.perform,
    results=results.results,
    downloads=downloads.downloads,
    outcome=results.outcome,
)
