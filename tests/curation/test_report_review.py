"""The review queue of the report's page, and the files that go in and come out."""

import dataclasses
import functools

import pytest
from playwright.sync_api import expect

import box_keras
from box_keras import Hierarchy, InputError
from box_keras.core.messages import guarded
from box_keras.curation.audit.findings import Doubt, Gap
from tests.curation.pages import (
    COLUMNS,
    MARKUP,
    changes,
    download,
    listed_findings,
    read_rows,
    states,
    visit,
)
from tests.samples import IS_A, vehicles
from trainers import apply, report
from trainers.output import write_csv

DOUBTS = [
    Doubt("tandem", "is_a", "bicycle", 0.9, "car", "It seats two."),
    Doubt("houseboat", "is_a", "vehicle", 0.8, "dwelling", "It is under 'dwelling' already."),
    Doubt("car", "is_a", "vehicle", 0.3, None, "It is odd."),
]
GAPS = [Gap("roof", "is_a", "barrier", 0.7, "It keeps rain out.")]
HEADER = "term,id,rank,parent,parent_label,probability,definition,children\n"
PROPOSALS = f"""{HEADER}saloon,,2,vehicle,,0.1,A closed car.,
saloon,,1,car,,0.6,A closed car.,sedan;coupé
limousine,V:9,1,saloon,saloon,0.5,A long saloon.,
"""


def findings(doubts=DOUBTS, gaps=GAPS):
    return listed_findings(doubts, gaps, ["Scores are rough."])


@pytest.fixture(scope="module")
def space():
    plain = vehicles()
    edges = {name: plain.edges(name) for name in plain.relations}
    definitions = [f"What {name} means." for name in plain.names]
    return box_keras.fit(Hierarchy(plain.names, edges, definitions=definitions))


@pytest.fixture(scope="module")
def queue(space, tmp_path_factory):
    folder = tmp_path_factory.mktemp("queue")
    (folder / "new.csv").write_text(PROPOSALS, encoding="utf-8-sig")
    path = folder / "page.html"
    box_keras.write_report(space, path, findings=findings(), proposals=folder / "new.csv")
    return path


def test_each_item_shows_its_reason_and_its_definitions(page, queue):
    visit(page, queue, "overview")
    page.get_by_role("link", name="Wrong facts (3)").click()
    expect(page.locator(".review > .notice:visible")).to_have_text("Scores are rough.")
    for words in "It seats two.", "What tandem means.", "What bicycle means.", "What car means.":
        expect(page.locator(".card").first).to_contain_text(words)
    page.get_by_role("link", name="Likely missing (1)").click()
    expect(page.locator(".card h2")).to_have_text(["roof is_a barrier"])
    (row,) = read_rows(download(page, "Download this list"))
    assert [row[key] for key in Gap._fields] == list(map(str, GAPS[0]))
    assert changes(page) == []


def test_keys_decide_and_the_decisions_outlast_a_reload_and_can_be_undone(page, queue):
    visit(page, queue, "review")
    page.keyboard.type("aarjjp")
    page.keyboard.type("dwell\n")
    decided = ["accepted", "accepted", "rejected", "open", "open", "changed"]
    assert states(page) == decided
    page.reload()
    assert states(page) == decided
    assert changes(page) == [
        "remove tandem is_a bicycle accepted",
        "add tandem is_a car accepted",
        "remove houseboat is_a vehicle accepted",
        "remove car is_a vehicle accepted",
        "add car is_a dwelling accepted",
        "add roof is_a barrier rejected",
    ]
    page.keyboard.type("uu")
    page.keyboard.type("kr")
    assert states(page) == ["accepted", "rejected", "open", "open", "open", "open"]
    page.keyboard.type("u/ar")
    assert states(page)[:3] == ["accepted", "accepted", "open"]


def test_the_mouse_places_new_terms(page, queue):
    visit(page, queue, "new")
    saloon, limousine = page.locator(".card").all()
    limousine.get_by_role("button", name="Accept").click()
    expect(limousine).to_contain_text("not accepted yet")
    saloon.get_by_role("button", name="Accept").click()
    expect(limousine).not_to_contain_text("not accepted yet")
    assert changes(page) == [
        "add saloon is_a car accepted",
        "remove sedan is_a car accepted",
        "add sedan is_a saloon accepted",
        "remove coupé is_a car accepted",
        "add coupé is_a saloon accepted",
        "add V:9 is_a saloon accepted",
    ]
    last = read_rows(download(page))[-1]
    assert list(last) == [*COLUMNS, "head_label", "tail_label", "definition", "why"]
    assert list(last.values())[5:8] == ["limousine", "saloon", "A long saloon."]
    limousine.get_by_role("button", name="Undo").click()
    saloon.get_by_role("button", name="Another parent").click()
    page.get_by_role("option", name="vehicle").click()
    assert changes(page) == ["add saloon is_a car rejected", "add saloon is_a vehicle accepted"]


def test_apply_takes_the_download(page, queue, tmp_path):
    visit(page, queue, "review")
    page.keyboard.type("aaraar")
    with page.expect_download() as event:
        page.keyboard.type("d")
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text("child,parent\n" + "".join(f"{a},{b}\n" for a, b in IS_A), encoding="utf-8")
    apply.COMMAND.main([f"--data={old}", f"--decisions={event.value.path()}", f"--output={new}"])
    mended = box_keras.read_hierarchy(new)
    assert {pair for pair in mended.named(mended.edges()) if pair not in IS_A} == {
        ("tandem", "car"),
        ("saloon", "car"),
        ("sedan", "saloon"),
        ("coupé", "saloon"),
        ("V:9", "saloon"),
    }


def test_a_wrong_fact_can_go_without_the_offered_parent(page, queue):
    visit(page, queue, "wrong")
    offered, redundant, bare = page.locator(".card").all()
    expect(bare).to_contain_text("No better parent is on offer.")
    for card in redundant, bare:  # accepting them only removes
        expect(card.get_by_role("button", name="Only remove")).to_have_count(0)
    offered.get_by_role("button", name="Only remove").click()
    expect(offered).to_contain_text("That leaves tandem without a parent.")
    page.keyboard.type("jx")
    assert changes(page) == [
        "add tandem is_a car rejected",
        "remove tandem is_a bicycle accepted",
        "remove car is_a vehicle accepted",
    ]


def test_a_new_term_takes_only_the_children_that_are_ticked(page, queue):
    visit(page, queue, "new")
    page.get_by_role("checkbox", name="sedan").uncheck()
    page.keyboard.type("a")
    term = "add saloon is_a car accepted"
    assert changes(page) == [
        term,
        "remove coupé is_a car accepted",
        "add coupé is_a saloon accepted",
    ]
    page.get_by_role("checkbox", name="coupé").uncheck()
    page.reload()
    assert changes(page) == [term]
    page.keyboard.type("u")
    expect(page.get_by_role("checkbox", checked=True)).to_have_accessible_name(
        "Put under it: coupé"
    )


def test_a_dialog_goes_with_its_view_and_decides_nothing(page, queue):
    visit(page, queue, "overview")
    page.get_by_role("link", name="Wrong facts").click()
    page.get_by_role("button", name="Another parent").first.click()
    page.keyboard.type("dwelling")
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    page.keyboard.press("Enter")
    page.go_forward()
    expect(page.locator(".card")).to_have_count(3)
    assert changes(page) == []


def test_on_a_phone_every_control_suits_a_finger(page, queue):
    page.set_viewport_size({"width": 360, "height": 700})
    for address in "review", "entity/car":
        visit(page, queue, address)
        sizes = (
            page.locator("button, select, nav a, .fields label")
            .filter(visible=True)
            .evaluate_all("all => all.flatMap(one => [one.offsetWidth, one.offsetHeight])")
        )
        assert min(sizes) >= 44
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_empty_list_says_why_it_is_empty(page, space, tmp_path):
    for given, address, words in [
        ({"findings": findings([], [])}, "overview", "Nothing cleared the audit's score"),
        ({"findings": findings([])}, "wrong", "no fact is likely enough to be wrong"),
        ({"findings": findings([]), "root": "car"}, "missing", "that this page lacks: 1."),
    ]:
        box_keras.write_report(space, tmp_path / "page.html", **given)
        visit(page, tmp_path / "page.html", address)
        expect(page.locator("main")).to_contain_text(words)
    box_keras.write_report(space, tmp_path / "page.html")
    visit(page, tmp_path / "page.html", "review")
    expect(page.locator("main")).not_to_contain_text("cleared")


def test_it_warns_before_the_last_parent_goes(page, space, tmp_path):
    both = [DOUBTS[1], DOUBTS[1]._replace(tail="dwelling", instead="vehicle")]
    box_keras.write_report(space, tmp_path / "page.html", findings=findings(both))
    visit(page, tmp_path / "page.html", "wrong")
    expect(page.locator(".card .notice")).to_have_count(0)
    page.keyboard.type("a")
    expect(page.locator(".card .notice")).to_have_text(["That leaves houseboat without a parent."])


def test_a_parent_that_makes_a_cycle_is_refused(page, queue):
    visit(page, queue, "wrong")
    page.keyboard.type("jjp")
    page.keyboard.type("sedan\n")
    expect(page.get_by_role("alert")).to_contain_text("cycle")
    page.keyboard.press("Escape")
    page.keyboard.type("r")
    assert changes(page) == ["remove car is_a vehicle rejected"]


def opened(page, space, tmp_path, doubts, gaps):
    box_keras.write_report(space, tmp_path / "page.html", findings=findings(doubts, gaps))
    visit(page, tmp_path / "page.html", "review")
    return page.locator(".card").all()


def test_two_items_cannot_make_a_cycle_between_them(page, space, tmp_path):
    gaps = [Gap("cover", "is_a", "door", 0.9, ""), Gap("barrier", "is_a", "roof", 0.8, "")]
    _, second = opened(page, space, tmp_path, [], gaps)
    page.keyboard.type("aa")
    assert states(page) == ["accepted", "open"]
    expect(second).to_contain_text("would make a cycle")
    page.keyboard.type("p")
    page.keyboard.type("cover\n")
    expect(page.get_by_role("alert")).to_contain_text("cycle")


def test_a_fact_can_be_turned_round_and_half_of_that_is_flagged(page, space, tmp_path):
    gaps = [Gap("vehicle", "is_a", "wheel", 0.1, "")]
    first, _ = opened(page, space, tmp_path, DOUBTS[2:], gaps)
    page.keyboard.type("ap")
    page.keyboard.type("car\n")
    assert states(page) == ["accepted", "changed"]
    expect(page.get_by_text("apply will refuse")).to_be_hidden()
    first.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("for vehicle make a cycle")).to_be_visible()


def test_a_rejected_item_says_that_another_makes_its_change(page, space, tmp_path):
    _, second = opened(page, space, tmp_path, DOUBTS[:1], [Gap("tandem", "is_a", "car", 0.5, "")])
    page.keyboard.type("ar")
    expect(second).to_contain_text("Another item that you accepted adds is_a car.")
    assert "add tandem is_a car accepted" in changes(page)


def test_a_path_without_an_id_moves_as_it_cannot_have_two_parents(page, tmp_path):
    paths = tmp_path / "paths.txt"
    paths.write_text("Tea\nTea > Mate\nTea > Sencha\nHerbs\nHerbs > Sage\nHerbs > Holly\n")
    gaps = [Gap("Tea > Mate", "is_a", tail, 0.9, "") for tail in ("Herbs", "Herbs > Sage")]
    _, second = opened(page, box_keras.fit(box_keras.read_hierarchy(paths)), tmp_path, [], gaps)
    page.keyboard.type("r")
    assert changes(page) == ["add Tea > Mate is_a Herbs rejected"]
    page.keyboard.type("ua")
    expect(second).to_contain_text("apply will refuse")
    with page.expect_download() as event:
        page.keyboard.type("d")
    box_keras.apply(paths, event.value.path(), paths)
    assert "Herbs > Mate" in paths.read_text().splitlines()


def test_nothing_is_decided_or_undone_unseen(page, queue):
    page.set_viewport_size({"width": 1000, "height": 500})
    visit(page, queue, "review")
    for _ in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    page.locator(".card").nth(1).get_by_role("button", name="Reject").dblclick()
    decided = ["accepted", "rejected", "open", "open", "open", "open"]
    assert states(page) == decided
    page.reload()
    page.keyboard.type("a")
    expect(page.locator(".card.current")).to_be_in_viewport()
    assert states(page) == decided
    visit(page, queue, "missing")
    page.keyboard.type("uaaau")
    visit(page, queue, "review")
    assert states(page) == decided


def test_a_second_tab_shows_and_downloads_the_same_decisions(page, queue):
    visit(page, queue, "missing")
    other = page.context.new_page()
    visit(other, queue, "missing")
    other.keyboard.type("r")
    expect(page.locator(".card")).to_have_attribute("data-decision", "rejected")
    assert changes(page) == ["add roof is_a barrier rejected"]


def test_the_download_hands_on_earlier_rejections_unless_overruled(page, space, tmp_path):
    rows = "add,roof,barrier,rejected", "add,door,car,rejected", "add,door,cover,accepted"
    (tmp_path / "old.csv").write_text("\n".join(["action,head,tail,decision", *rows]))
    given = {"findings": findings([]), "decisions": tmp_path / "old.csv"}
    box_keras.write_report(space, tmp_path / "page.html", **given)
    visit(page, tmp_path / "page.html", "review")
    expect(page.locator(".empty")).to_have_text("Nothing is left to review.")
    assert changes(page) == ["add roof is_a barrier rejected", "add door is_a car rejected"]
    page.get_by_role("link", name="Decided elsewhere (2)").click()
    page.get_by_role("row", name="roof").get_by_role("button", name="Undo").click()
    page.get_by_role("link", name="All (1)").click()
    page.locator(".card").get_by_role("button", name="Accept").click()
    assert changes(page) == ["add roof is_a barrier accepted", "add door is_a car rejected"]


def test_decisions_belong_to_the_facts_and_not_to_the_file(page, space, queue, tmp_path):
    visit(page, queue, "wrong")
    page.keyboard.type("a")
    other = space.hierarchy.with_edges({"is_a": space.hierarchy.edges()[1:]})
    for model, state in (space, "accepted"), (box_keras.fit(other), "open"):
        box_keras.write_report(model, tmp_path / "page.html", findings=findings(DOUBTS[::-1]))
        visit(page, tmp_path / "page.html", "wrong")
        assert states(page) == ["open", "open", state]


def test_without_storage_it_warns_and_still_works(page, queue):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    visit(page, queue, "wrong")
    page.keyboard.type("ra")
    expect(page.get_by_text("does not keep decisions")).to_be_visible()
    assert states(page) == ["rejected", "accepted", "open"]


def test_any_text_stays_text_on_the_page_and_in_a_spreadsheet(page, tmp_path):
    names = [*MARKUP[:2], "=1+1", '-a, "b";@c', "'+d"]
    space = box_keras.fit(Hierarchy(names, {"is_a": [[at, 0] for at in range(1, 5)]}))
    gaps = [Gap(name, "is_a", names[1], 0.9, f"{name}\n=x") for name in names[2:]]
    new = {"term": "@new", "rank": 1, "parent": "=1+1", "probability": 1, "definition": MARKUP[1]}
    with (tmp_path / "new.csv").open("w", newline="") as file:
        write_csv(file, list(new), [new])
    given = {"findings": findings([], gaps), "proposals": tmp_path / "new.csv"}
    box_keras.write_report(space, tmp_path / "page.html", **given)
    visit(page, tmp_path / "page.html", "review")
    page.keyboard.type("aaaa")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    *found, term = read_rows(download(page))
    expected = [(guarded(one.head), one.tail, guarded(one.why)) for one in gaps]
    assert [(row["head"], row["tail"], row["why"]) for row in found] == expected
    assert (term["head"], term["tail"], term["definition"]) == ("'@new", "'=1+1", MARKUP[1])


def test_a_branch_has_the_findings_about_its_own_entities(page, space, tmp_path):
    box_keras.write_report(space, tmp_path / "page.html", root="bicycle", findings=findings())
    visit(page, tmp_path / "page.html", "review")
    expect(page.locator(".card h2")).to_have_text(["tandem is_a bicycle"])
    expect(page.locator(".card")).to_contain_text("What car means.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,definition\nvan,A car.\n", "There is no row with 'term', 'rank'"),
        (f"{HEADER}van,,1,lorry,,0.5,,\n", "Line 2 names 'lorry'"),
        (f"{HEADER}van,,1,car,,0.5,,sedan;bus\n", "Line 2 names 'bus'"),
        (f"{HEADER}van,,1,,,0.5,,\n", "Line 2 needs a term, a parent"),
        (f"{HEADER}van,,first,car,,0.5,,\n", "Line 2 needs .* a whole number"),
        (f"{HEADER}van,,1,car,,nan,,\n", "Line 2 needs a number"),
    ],
)
def test_faulty_proposals_are_refused_by_line(space, tmp_path, text, message):
    (tmp_path / "new.csv").write_text(text)
    with pytest.raises(InputError, match=f"new.csv: {message}"):
        box_keras.write_report(space, tmp_path / "page.html", proposals=tmp_path / "new.csv")


def test_the_findings_of_other_data_are_refused(space, tmp_path):
    other = findings([], [Gap("oboe", "is_a", "car", 0.5, "")])
    with pytest.raises(InputError, match="'oboe', which this model lacks"):
        box_keras.write_report(space, tmp_path / "page.html", findings=other)


def test_the_command_audits_what_is_small_or_asked_for(page, space, tmp_path, monkeypatch, capsys):
    def is_audited(*flags, **limit):
        path = tmp_path / "page.html"
        command = dataclasses.replace(report.COMMAND, run=functools.partial(report.run, **limit))
        command.main(["--model_dir=unused", f"--output={path}", *flags])
        visit(page, path, "wrong")
        return "The audit was not run" not in page.inner_text("main")

    monkeypatch.setattr(report, "load_model", lambda _: space)
    assert is_audited("--encoder=none")
    monkeypatch.setattr(box_keras, "audit", lambda *_, **__: findings(DOUBTS[2:]))
    assert is_audited()
    page.keyboard.type("r")
    decisions = download(page)
    page.evaluate("localStorage.clear()")
    assert is_audited(f"--decisions={decisions}")
    assert (states(page), changes(page)) == ([], ["remove car is_a vehicle rejected"])
    assert not is_audited("--noaudit")
    assert not is_audited("--encoder=none", most_audited=5)
    assert "only with --audit" in capsys.readouterr().err
    assert is_audited("--encoder=none", "--audit", most_audited=5)


def test_a_failed_audit_stops_the_command_only_if_asked_for(space, tmp_path, monkeypatch, capsys):
    def audit(*_, **__):
        raise InputError("There is no network.")

    monkeypatch.setattr(report, "load_model", lambda _: space)
    monkeypatch.setattr(box_keras, "audit", audit)
    flags = ["--model_dir=unused", f"--output={tmp_path}/page.html"]
    with pytest.raises(SystemExit):
        report.COMMAND.main([*flags, "--audit"])
    assert not (tmp_path / "page.html").exists()
    report.COMMAND.main(flags)
    assert "The page has no audit. There is no network." in capsys.readouterr().err
    assert (tmp_path / "page.html").exists()
