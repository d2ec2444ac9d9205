from matching.cleanse import run, views
from matching.kinds import Kind

KIND = Kind(
    label="Cleansing",
    description="Correct and check a table's values against what a knowledge base knows, and review the doubtful ones.",
    set_up=views.set_up,
    perform=run.perform,
    results=views.results,
    downloads=run.downloads,
    outcome=run.outcome,
)
