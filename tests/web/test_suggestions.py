import polars as pl
from playwright.sync_api import expect

from kb import drafts
from kb.models import KnowledgeBase
from matching.models import Project
from tabular import uploads
from tabular.options import Notation
from tests.engine.people import people
from tests.fixtures.journeys import FIRST_RUN, press
from tests.fixtures.projects import Steward, rules, text_of, work_off


def test_from_an_upload_to_duplicates_to_better_rules_and_their_accuracy(page, tmp_path):
    rows, entities = people(150)
    rows.with_columns(person=pl.Series(entities)).write_csv(tmp_path / "People.csv")
    page.goto("/tables/")
    page.get_by_role("link", name="Upload a table").click()
    page.get_by_label("File").set_input_files(tmp_path / "People.csv")
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Suggest rules").click()
    page.get_by_label("person", exact=True).check(timeout=FIRST_RUN)
    page.get_by_role("button", name="Suggest again").click()
    expect(page.locator(".reasons")).to_contain_text("You asked for that", timeout=30_000)
    page.get_by_role("button", name="Find the duplicates").click()

    page.get_by_role("link", name="Improve rules").click(timeout=FIRST_RUN)
    expect(page.locator(".cluster")).to_have_count(10, timeout=30_000)
    page.wait_for_load_state()
    press(page, "a", "the same as")
    expect(page.locator(".cluster")).to_have_count(9)
    page.get_by_role("button", name="Learn from them").click()
    page.get_by_role("button", name="Publish it and run again").click(timeout=30_000)

    expect(page.get_by_role("link", name="Run 2", exact=True)).to_be_visible()
    page.get_by_role("link", name="Accuracy").click(timeout=30_000)
    page.get_by_label("Column of known entities").select_option("person")
    page.get_by_role("button", name="Measure").click()
    expect(page.locator(".stat", has_text="Recall")).to_contain_text("real pairs are found", timeout=30_000)

    page.goto("/knowledge/")
    page.get_by_role("link", name="People").click()
    page.get_by_role("link", name="Likely duplicates", exact=True).click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Matching rules")).to_be_visible()
    expect(page.get_by_text("unpublished changes")).to_have_count(0)


def suggested(client, table):
    url = f"/projects/suggest/{table.pk}/"
    client.post(url, {"do": "start"})
    work_off()
    return url


def test_a_suggestion_becomes_a_draft_and_lapses_when_the_table_is_read_anew(client):
    table = uploads.store_frame("People", people(60)[0])
    url = suggested(client, table)
    client.post(url, {"do": "edit", "name": "Mine"})
    document = drafts.to_document(KnowledgeBase.objects.get(name="Mine"))
    assert document.rules[0].elements[0].levels
    assert not Project.objects.exists()
    assert "already a knowledge base named 'Mine'" in text_of(client.post(url, {"do": "match", "name": "Mine"}))
    uploads.set_notation(table, Notation(date_order="day-first"))
    assert "Starting" in text_of(client.get(url))
    uploads.delete(table)


def test_a_table_with_nothing_to_match_by_says_so(client):
    url = suggested(client, uploads.store_frame("Keys", pl.DataFrame({"id": ["1", "2"], "note": ["", " "]})))
    assert "no column to match by" in text_of(client.get(url))


def test_the_improved_rule_replaces_only_the_drafts_rules_and_never_an_unseen_edit(client):
    steward = Steward.start(client, people(60)[0], rules("first", "last", "street", "email", must_agree=["born"]))
    client.post(steward.url("improve/"), {"do": "start"})
    work_off()
    question = steward.page("improve/").context["questions"][0]
    assert not steward.post(f"different:{question['left']}:{question['right']}", "improve/").refused
    client.post(steward.url("improve/"), {"do": "start"})
    work_off()
    shown = steward.page("improve/")
    assert "of 1 decided pair right" in text_of(shown)
    kb, posted = shown.context["kb"], {"study": shown.context["study"].pk, "seen": shown.context["kb"].stamp}

    drafts.add_domains(kb, [{"name": "notes"}])
    assert "Someone changed the draft" in text_of(client.post(steward.url("improve/use/"), posted, follow=True))
    kb.refresh_from_db()
    client.post(steward.url("improve/use/"), posted | {"seen": kb.stamp})
    draft = drafts.to_document(kb)
    assert ([rule.name for rule in draft.rules], draft.must_agree) == (["Likely duplicates"], ["born"])
    assert draft.domain("notes")
    assert kb.latest_version.number == 1


def test_the_project_form_starts_from_the_knowledge_bases_cluster_mode(client):
    chosen = {"table": uploads.store_frame("People", people(5)[0]).pk}
    chosen["knowledge_base"] = drafts.create(rules("first", clusters="chained")).pk

    def offered(**more):
        return client.get("/projects/new/match/", chosen | more).context["form"]["clusters"].value()

    assert offered() == offered(clusters="bounded", usual_clusters="bounded") == "chained"
    assert offered(clusters="bounded", usual_clusters="chained") == "bounded"


def test_a_suggestion_learns_from_a_second_table_and_maps_it(client):
    rows = people(200)[0]
    left, right = uploads.store_frame("Ours", rows), uploads.store_frame("Theirs", rows.rename({"email": "Contact"}))
    url = f"/projects/suggest/{left.pk}/"
    set_up = client.get("/projects/new/match/", {"table": left.pk, "other_table": right.pk})
    assert f"{url}?against={right.pk}" in set_up.text
    url = client.post(f"{url}?against={right.pk}", {"do": "start"}).url
    work_off()
    assert "Compared with the second table's “Contact”" in text_of(client.get(url))
    form = client.post(url, {"do": "match"}, follow=True).context["form"]
    assert (list(form.tables.values()), form.kb) == ([left, right], KnowledgeBase.objects.get())
    assert form["other_map-email"].value() == "Contact"
