from matching.kinds import Kind
from matching.match import downloads, run
from matching.match.views import results, set_up

KIND = Kind(
    label="Matching",
    description="Find a table's rows that are the same customer, product or place, under a knowledge base's rules.",
    set_up=set_up.set_up,
    perform=run.perform,
    results=results.results,
    downloads=downloads.downloads,
    outcome=results.outcome,
    finish=run.finish,
    audit=run.audit,
)
