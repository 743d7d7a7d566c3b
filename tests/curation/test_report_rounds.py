"""Whole rounds of a review: a file, its page, the download, `apply`, and the next page."""

import json

import pytest
from playwright.sync_api import expect

import box_keras
from box_keras.curation.audit.findings import Doubt, Gap
from box_keras.curation.lists.decisions import rejected_changes
from tests.curation.pages import changes, download, listed_findings, states, visit
from trainers import place

EDGES = "child,parent\ndrink,food\ntea,drink\nmate,tea\nfruit,food\n"
OBO = """[Term]\nid: F:01\nname: food\n
[Term]\nid: F:02\nname: drink\nis_a: F:01\n
[Term]\nid: F:03\nname: tea\nis_a: F:02\n
[Term]\nid: F:04\nname: fruit\nis_a: F:01\n
[Term]\nid: F:05\nname: pop\nis_obsolete: true\n"""
IMPORTS = "".join(f"\n[Term]\nid: X:{at}\nname: x{at}\nis_a: F:01\n" for at in range(9))
RECORDS = "id,name,parent\nF:01,food,\nF:02,drink,F:01\nF:03,tea,F:02\nF:05,fruit,F:01\n"
PATHS = """Shop
Shop > Drink
Shop > Drink > Tea
Shop > Drink > Tea > Other
Shop > Drink > Juice
Shop > Drink > Juice > Other
Shop > Herb
Shop > Herb > Sage
"""
NUMBERED = "".join(f"{at} - {line}\n" for at, line in enumerate(PATHS.splitlines(), 1))
MILKS = "milk,,1,drink,0.9,\noat milk,,1,milk,0.8,\nraw oat milk,,1,oat milk,0.7,"


class Desk:
    """A curator's file, and what is done with it."""

    def __init__(self, page, folder):
        self.page, self.folder, self.file = page, folder, folder / "data.txt"

    def open(self, text=None, *, terms="", doubts=(), gaps=(), name="page.html", **options):
        if text:
            self.file.write_text(text)
        if terms:
            options["proposals"] = self.folder / "terms.csv"
            options["proposals"].write_text(f"term,id,rank,parent,probability,children\n{terms}")
        findings = listed_findings(
            [Doubt(head, "is_a", tail, 0.9, instead, "") for head, tail, instead in doubts],
            [Gap(head, "is_a", tail, 0.9, "") for head, tail in gaps],
        )
        space = box_keras.fit(box_keras.read_hierarchy(self.file))
        box_keras.write_report(space, self.folder / name, findings=findings, **options)
        visit(self.page, self.folder / name, "review")
        return self.page.locator(".card").all()

    def apply(self):
        return box_keras.apply(self.file, download(self.page), self.file)


@pytest.fixture
def desk(page, tmp_path):
    return Desk(page, tmp_path)


def test_a_rejected_term_never_enters_the_file(desk, page):
    milk, oat, _ = desk.open(EDGES, terms=MILKS)
    page.keyboard.type("jaakkr")
    assert states(page) == ["rejected", "waiting", "waiting"]
    expect(page.locator(".alerts")).to_contain_text("oat milk; raw oat milk")
    assert (desk.apply().undecided, desk.file.read_text()) == (2, EDGES)
    oat.get_by_role("button", name="Undo").click()
    page.keyboard.type("a")
    expect(oat).to_have_attribute("data-decision", "open")
    expect(oat).to_contain_text("You rejected the new term milk.")
    page.keyboard.type("pdrink\n")
    assert desk.apply().added == ["oat milk", "raw oat milk"]
    expect(milk).to_have_attribute("data-decision", "rejected")
    assert desk.open(terms=MILKS) == []


def test_a_move_under_an_undecided_term_removes_nothing(desk, page):
    desk.open(
        EDGES, terms="milk,,1,drink,0.1,", doubts=[("mate", "tea", None)], gaps=[("tea", "fruit")]
    )
    page.keyboard.type("pmilk\nr")
    assert (desk.apply().undecided, desk.file.read_text()) == (2, EDGES)


@pytest.mark.parametrize(
    ("text", "parent", "ids"),
    [
        (OBO + IMPORTS, "F:02", ["F:06", "F:07"]),
        (RECORDS, "F:02", ["F:06", "F:07"]),
        (NUMBERED, "2", ["9", "10"]),
    ],
    ids=["obo", "records", "paths"],
)
def test_a_term_without_an_id_is_offered_a_free_one(desk, page, text, parent, ids):
    terms = MILKS.replace("drink", parent).rpartition("\n")[0]
    desk.open(text, terms=terms)
    assert [one.input_value() for one in page.get_by_role("textbox", name="Id").all()] == ids
    page.keyboard.type("aa")
    assert desk.apply().added_facts == [(ids[0], "is_a", parent), (ids[1], "is_a", ids[0])]
    assert desk.open(terms=terms) == []
    expect(page.locator("main")).to_contain_text("below the proposed parent: milk; oat milk.")


def test_a_typed_id_must_be_free_and_is_kept(desk, page):
    _, oat, _ = desk.open(OBO, terms=MILKS.replace("drink", "F:02"))
    page.keyboard.type("a")
    for id, words in {
        "": "needs an id",
        "oat milk": "needs an id",
        "f:03": "taken by tea",
        "F:05": "taken by an obsolete term",
        "F:06": "taken by another new term",
    }.items():
        oat.get_by_role("textbox").fill(id)
        oat.get_by_role("button", name="Accept").click()
        expect(oat.locator(".notice")).to_contain_text(words)
        assert states(page)[1] == "open"
    oat.get_by_role("textbox").fill("")
    oat.get_by_role("textbox").press_sequentially("Farm:1")  # its letters are keys too
    oat.get_by_role("button", name="Accept").click()
    page.reload()
    assert desk.apply().added == ["F:06", "Farm:1"]


@pytest.mark.parametrize(
    ("text", "row", "added"),
    [
        (OBO, "milk,F:04,1,F:02", "F:06"),
        (OBO, "milk,F:05,1,F:02", "F:06"),
        (EDGES, "milk,fruit,1,drink", "milk"),
    ],
    ids=["taken", "obsolete", "a name"],
)
def test_a_term_with_a_taken_id_gets_another_and_the_old_one_stays(desk, page, text, row, added):
    (card,) = desk.open(text, terms=f"{row},0.9,")
    expect(card.locator("h2")).to_contain_text("milk is_a drink")
    expect(card).to_contain_text("is taken by")
    page.keyboard.type("a")
    assert desk.apply().added_facts == [(added, "is_a", row.split(",")[3])]
    assert "milk" in box_keras.read_hierarchy(desk.file).index.own


def test_place_refuses_a_taken_id(tmp_path, monkeypatch, capsys):
    (tmp_path / "data.obo").write_text(OBO)
    space = box_keras.fit(box_keras.read_hierarchy(tmp_path / "data.obo"))
    monkeypatch.setattr(place, "newest", lambda _: None)
    monkeypatch.setattr(place, "load_model", lambda _: space)
    with pytest.raises(SystemExit) as exit:
        place.COMMAND.main(["--model_dir=unused", "--term=milk", "--id=F:04"])
    assert "'F:04' is taken by 'fruit'" in capsys.readouterr().err + str(exit.value)


def test_a_name_that_exists_is_no_new_term_unless_it_has_its_own_id(desk, page):
    old, new = desk.open(OBO, terms="Fruit,,1,F:02,0.9,\ntea,F:09,1,F:04,0.8,")
    expect(old).to_contain_text("In the data already")
    expect(old).not_to_contain_text("New term")
    expect(new).to_contain_text("The data has an entity of this name: tea F:03")
    page.keyboard.type("aa")
    assert desk.apply().added_facts == [("F:04", "is_a", "F:02"), ("F:09", "is_a", "F:04")]


def test_in_a_list_of_paths_a_shared_name_is_new_but_no_path_is_there_twice(desk, page):
    (card,) = desk.open(PATHS, terms="Other,,1,Shop > Drink > Tea,0.9,")
    page.keyboard.type("a")
    expect(card).to_contain_text("cannot have the same path")
    page.keyboard.type("pherb\n")
    desk.apply()
    assert desk.file.read_text() == PATHS + "Shop > Herb > Other\n"


def test_in_a_list_of_paths_a_second_parent_is_a_move_with_the_branch(desk, page):
    (card,) = desk.open(NUMBERED, gaps=[("3", "7")])
    card.get_by_role("checkbox", name="Move it out of Drink").uncheck()
    expect(card).to_contain_text("in the list of paths twice")
    card.get_by_role("checkbox").check()
    page.keyboard.type("a")
    desk.apply()
    assert desk.file.read_text() == NUMBERED.replace("Drink > Tea", "Herb > Tea")


def test_elsewhere_a_second_parent_stays_one_unless_a_move_is_ticked(desk, page):
    desk.open(EDGES, gaps=[("mate", "fruit")])
    page.keyboard.type("a")
    assert changes(page) == ["add mate is_a fruit accepted"]
    page.get_by_role("checkbox", name="Move it out of tea").check()
    assert changes(page) == ["remove mate is_a tea accepted", "add mate is_a fruit accepted"]


@pytest.mark.parametrize("kept_in", ["browser", "file"])
def test_a_rejection_outlasts_two_rounds_and_its_ancestors_moves(desk, page, kept_in):
    def next_round(sage, *further):
        decisions = download(page)
        desk.apply()
        options = {"decisions": decisions} if kept_in == "file" else {}
        if options:
            page.evaluate("localStorage.clear()")
        gaps = [("Shop > Tea > Other", sage), *further, (f"{juice} > Other", sage)]
        desk.open(gaps=gaps, **options)
        rejection = "add", gaps[0][0], "is_a", sage
        assert rejected_changes(decisions, box_keras.read_hierarchy(desk.file)) == {rejection}
        assert changes(page) == [" ".join(rejection) + " rejected"]
        return page.locator(".card h2 a").all_text_contents()

    tea, juice = "Shop > Drink > Tea", "Shop > Drink > Juice"
    desk.open(PATHS, gaps=[(f"{tea} > Other", "Shop > Herb > Sage"), (tea, "Shop")])
    page.keyboard.type("ra")
    assert next_round("Shop > Herb > Sage", ("Shop > Herb", juice)) == [
        "Herb",
        "Juice",
        "Other",
        "Sage",
    ]
    page.keyboard.type("a")
    assert next_round(f"{juice} > Herb > Sage") == ["Other", "Sage"]


def test_a_rejection_is_not_taken_to_another_hierarchy_with_the_same_ids(desk, page):
    desk.open(NUMBERED, gaps=[("3", "7")])
    page.keyboard.type("r")
    desk.open(
        NUMBERED.replace("Tea", "Pen").replace("Herb", "Ink") + "9 - Shop > Pad\n",
        gaps=[("3", "7")],
    )
    assert (states(page), changes(page)) == (["open"], [])


def test_a_download_has_the_decisions_of_every_page_of_the_same_facts(desk, page):
    desk.open(
        OBO, terms="milk,,1,F:02,0.9,", gaps=[("F:04", "F:03"), ("F:03", "F:04")], name="a.html"
    )
    page.keyboard.type("aja")
    desk.open(terms="plum,,1,F:04,0.9,", gaps=[("F:03", "F:04")], name="b.html")
    page.keyboard.type("aja")
    assert states(page) == ["open", "accepted"]  # the first would close a cycle
    desk.open(root="F:04", name="c.html")
    page.get_by_role("link", name="Decided elsewhere (3)").click()
    page.get_by_role("row", name="tea").get_by_role("button", name="Undo").click()
    assert desk.apply().added == ["F:06", "F:07"]
    assert box_keras.read_hierarchy(desk.file).labels[-2:] == ("milk", "plum")


def test_two_pages_cannot_give_one_id_to_two_terms(desk, page):
    desk.open(OBO, terms="milk,F:09,1,F:02,0.9,")
    page.keyboard.type("a")
    (card,) = desk.open(terms="plum,F:09,1,F:04,0.9,")
    expect(card).to_contain_text("taken by another new term")
    card.get_by_role("textbox").fill("F:10")
    card.get_by_role("button", name="Accept").click()
    page.reload()
    assert desk.apply().added_facts == [("F:10", "is_a", "F:04"), ("F:09", "is_a", "F:02")]


def test_the_journal_of_release_0_2_0_still_counts(desk, page):
    desk.open(EDGES, terms="leafy,,1,drink,0.9,tea")
    steps = [
        {"key": '["new","leafy","is_a",null]', "verdict": "accepted", "tail": "drink"},
        {"key": '["wrong","mate","is_a","tea"]', "verdict": "accepted", "tail": "fruit"},
        {"key": '["missing","fruit","is_a","tea"]', "verdict": "rejected"},
    ]
    digest = "cf2bfc0337a25a57a8fa403a8a35cbb660c245e51d5efbc2373f0b15f01596e1"
    page.evaluate(
        "([name, text]) => localStorage.setItem(name, text)",
        [f"box-keras decisions {digest}", json.dumps(steps)],
    )
    page.reload()
    assert states(page) == ["accepted"]
    assert desk.apply().added_facts == [
        ("leafy", "is_a", "drink"),
        ("tea", "is_a", "leafy"),
        ("mate", "is_a", "fruit"),
    ]
    assert desk.open(gaps=[("fruit", "tea")]) == []
