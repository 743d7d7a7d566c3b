"""Finding an entity on the report's page, reading about it, and coming back."""

import itertools
import json

import numpy as np
import pytest
from playwright.sync_api import expect

import box_keras
from box_keras import BoxSpace, Hierarchy
from box_keras.models.anatomy import boxes_from_table
from tests import oracles
from tests.curation.pages import rows, visit
from tests.samples import random_dag

PARTS = [f"part {at}" for at in range(300)]
LABELS = {
    "PO:0025034": "leaf",
    "organ": "plant organ",
    "vein": "leaf vein",
    "arts": "Arts & Entertainment",
    "other art": "Other",
    "other organ": "Other",
    "dog.n.01": "dog",
}
FACTS = [
    ("PO:0025034", "is_a", "organ"),
    ("organ", "is_a", "BFO:0000040"),
    ("other art", "is_a", "arts"),
    ("other organ", "is_a", "organ"),
    ("dog.n.01", "is_a", "BFO:0000040"),
    ("PO:0025034", "has_part", "vein"),
    *((name, "part_of", "PO:0025034") for name in PARTS[:150]),
    *((kind, "is_a", name) for name, kind in zip(PARTS[:150], PARTS[150:], strict=True)),
]

RECTANGLE = """one => {
    const [x, y, w, h] = ["x", "y", "width", "height"].map(key => +one.getAttribute(key));
    return [one.dataset.relation, one.dataset.id, [[x, y], [x + w, y + h]]];
}"""


def share_inside(a, b):
    shared = np.minimum(a[1], b[1]) - np.maximum(a[0], b[0])
    return np.prod(shared.clip(0) / (a[1] - a[0]), axis=0)


@pytest.fixture(scope="module")
def plants(tmp_path_factory):
    path, plain = tmp_path_factory.mktemp("plants") / "page.html", Hierarchy.from_facts(FACTS)
    data = Hierarchy(
        plain.names,
        {name: plain.edges(name) for name in plain.relations},
        labels=LABELS | {name: name for name in PARTS},
        synonyms={"PO:0025034": ["hoja"], "vein": ["leaf"]},
        alternative_ids={"vein": ["PO:0000777"]},
        title="Plants",
        version="2026-01",
        obsolete={"PO:0000001": ["PO:0000002"], "PO:0000002": ["vein"], "PO:0000003": []},
    )
    space = box_keras.fit(data)
    space.settings["left_out"] = {"develops_from facts": 1340}
    box_keras.write_report(space, path)
    return path


def test_the_overview_says_what_the_data_is_and_what_is_not_there(page, plants):
    visit(page, plants, "")
    expect(page.locator("h1")).to_have_text("Plants")
    for words in "Version 2026-01", "as far as you trust the data", "imported from another":
        expect(page.locator("main")).to_contain_text(words)
    expect(page.get_by_role("row", name="develops_from facts 1,340")).to_be_visible()
    expect(page.locator("td", has_text="defined elsewhere")).to_have_text(
        ["BFO:0000040 defined elsewhere"]
    )


def test_search_knows_every_way_to_name_an_entity(page, plants):
    visit(page, plants, "")
    for text, id in {
        "leaf": "PO:0025034",
        "hoja": "PO:0025034",
        "PO_0025034": "PO:0025034",
        "http://purl.obolibrary.org/obo/PO_0025034": "PO:0025034",
        "<http://example.org/plants#PO_0025034>": "PO:0025034",
        "PO:0000777": "vein",
        "vein leaf": "vein",
        "Arts and Entertainment": "arts",
        "tertain": "arts",
        "Arts & Entertainment > Other": "other art",
        "plant organ/other": "other organ",
        "dog.n.01": "dog.n.01",
    }.items():
        page.fill("#search", text)
        assert page.locator("#results .id").first.text_content() == id, text
    page.fill("#search", "leaf dog")
    expect(page.locator("#found")).to_contain_text("No entity")


def test_a_path_finds_what_lies_along_it(page, tmp_path):
    edges = [
        *(("Plumbing", "Hardware"), ("Plumbing Hardware & Parts", "Plumbing")),
        *(("crane.n.04", "device.n.01"), ("crane.n.05", "wading_bird.n.01")),
        *(("wading_bird.n.01", "bird.n.01"), ("crane.n.01", "birder.n.01")),
        ("In/Out", "Hardware"),
    ]
    space = box_keras.fit(Hierarchy.from_edges(edges, direction="forward"))
    box_keras.write_report(space, tmp_path / "page.html")
    visit(page, tmp_path / "page.html", "")
    for text, names in {
        "Hardware/Plumbing": ["Plumbing", "Plumbing Hardware & Parts"],
        "bird > crane": ["crane.n.05", "crane.n.01"],
        "bird > wading > cra": ["crane.n.05"],
        "device::crane": ["crane.n.04"],
        "in/out": ["In/Out"],
        "Hardware > In/Out": ["In/Out"],
    }.items():
        page.fill("#search", text)
        assert page.locator("#results li > bdi").all_text_contents() == names, text
    page.fill("#search", "wading bird > bird > crane")
    expect(page.locator("#found")).to_contain_text("Nothing has that path.")


def test_all_that_was_found_can_be_reached(page, plants):
    visit(page, plants, "")
    page.fill("#search", "part 1")
    expect(page.locator("#found")).to_have_text("111 found, 50 shown")
    page.get_by_role("button", name="Show more").first.click()
    expect(page.get_by_role("option")).to_have_count(100)
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#found")).to_have_text("111 found")
    assert len(set(page.get_by_role("option").all_text_contents())) == 111


def test_an_obsolete_id_leads_to_its_replacement(page, plants):
    visit(page, plants, "")
    for text in "PO:0000001", "http://purl.obolibrary.org/obo/PO_0000002":
        page.fill("#search", text)
        expect(page.locator("#found")).to_contain_text("is obsolete")
        expect(page.locator("#results .id")).to_have_text(["vein"])
    page.fill("#search", "PO:0000003")
    expect(page.locator("#found")).to_contain_text("In its place, the data names nothing.")
    for id in "PO:0000001", "PO:0000777":
        visit(page, plants, f"entity/{id}")
        page.get_by_role("link", name="leaf vein").click()
        expect(page.locator("h1")).to_contain_text("leaf vein")


def test_wordnets_page_has_its_synonyms_and_says_what_it_lacks(page, tmp_path):
    mammals = box_keras.read_hierarchy("wordnet:mammals").below("canine.n.02")
    box_keras.write_report(box_keras.fit(mammals), tmp_path / "page.html", root="dog.n.01")
    visit(page, tmp_path / "page.html", "")
    outside = mammals.n_entities - mammals.below("dog.n.01").n_entities - 1
    for words, count in ("other synsets", 117_659 - mammals.n_entities), ("outside the", outside):
        expect(page.get_by_role("row", name=words).locator("td").last).to_have_text(f"{count:,}")
    page.fill("#search", "canis familiaris")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("dog.n.01")


def test_an_entity_shows_every_stated_fact_under_distinct_headings(page, plants):
    visit(page, plants, "entity/PO%3A0025034")
    assert [row[2] for row in rows(page, "tails", "is_a")] == ["direct parent", "why?"]
    parts = rows(page, "heads", "part_of")
    assert [name for name, _, remark in parts if remark == "stated"] == PARTS[:150]
    assert len(parts) == 250
    expect(page.locator("[data-kind=heads][data-relation=part_of] h2")).to_contain_text("(300;")
    titles = page.locator("h2").evaluate_all("all => all.map(one => one.firstChild.textContent)")
    assert len(set(titles)) == len(titles) == 5


def test_back_returns_to_the_same_place_and_each_view_has_its_title(page, plants):
    visit(page, plants, "entity/PO%3A0025034")
    page.get_by_role("button", name="Show more").click()
    link = page.locator("[data-kind=heads][data-relation=part_of] tr").nth(220).locator("a").first
    link.scroll_into_view_if_needed()
    name, place = link.text_content(), link.bounding_box()
    link.click()
    expect(page).to_have_title(f"{name} · Plants")
    assert page.evaluate("scrollY") == 0
    page.go_back()
    expect(page).to_have_title("leaf PO:0025034 · Plants")
    expect(link).to_be_focused()
    assert link.bounding_box() == place


def test_on_a_phone_nothing_overflows_and_the_page_scrolls_past_the_picture(page, plants):
    page.set_viewport_size({"width": 360, "height": 700})
    too_wide = """() => [...document.querySelectorAll("html, .table, td")]
        .filter(one => one.scrollWidth > one.clientWidth).map(one => one.textContent)"""
    for address in "overview", "review", "entity/PO%3A0025034":
        visit(page, plants, address)
        assert page.evaluate(too_wide) == []
    page.locator("svg").hover()
    expect(page.locator("h1")).not_to_be_in_viewport()
    drawn = page.locator("svg").inner_html()
    page.mouse.wheel(0, -page.evaluate("scrollY"))
    expect(page.locator("h1")).to_be_in_viewport()
    assert page.locator("svg").inner_html() == drawn


@pytest.mark.parametrize(("transitive", "root"), [((), None), (("has_part",), "n7")])
def test_just_the_true_facts_have_a_chain_and_it_proves_them(page, tmp_path, transitive, root):
    plain = random_dag(40, parts=25)
    edges = {name: plain.edges(name) for name in plain.relations}
    data = Hierarchy(plain.names, edges, transitive=transitive)
    box_keras.write_report(box_keras.fit(data), tmp_path / "page.html", root=root)
    visit(page, tmp_path / "page.html", "")
    heads, found = page.evaluate("""() => {
        const heads = data.names.slice(0, about.shown);
        return [heads, heads.flatMap((_, head) => data.names.flatMap((_, tail) => [0, 1].map(
            slot => chainOf(head, slot, tail)?.map(([a, r, b]) => [data.names[a], r, data.names[b]])
        ))).filter(Boolean)];
    }""")
    stated = {(a, name, b) for name in data.relations for a, b in data.named(data.edges(name))}
    proved = set()
    for chain in found:
        assert set(map(tuple, chain)) <= stated
        assert all(one[2] == other[0] for one, other in itertools.pairwise(chain))
        steps = sum(relation == "has_part" for _, relation, _ in chain)
        assert steps <= 1 or transitive
        proved.add((chain[0][0], "has_part" if steps else "is_a", chain[-1][2]))
    true = {
        (head, name, tail)
        for name in data.relations
        for head, tail in data.named(np.array(list(oracles.truth(data, name))))
        if head in heads
    }
    assert {relation for _, relation, _ in true} == {"is_a", "has_part"}
    assert {one for one in proved if one[0] != one[2]} == {one for one in true if one[0] != one[2]}


def test_why_is_one_click_from_a_list_and_one_name_from_any_entity(page, plants):
    chain = ["part 150 is_a part 0", "part 0 part_of leaf PO:0025034"]
    visit(page, plants, "entity/part%20150")
    page.get_by_role("row", name="leaf PO:0025034").get_by_role("link", name="why?").click()
    expect(page.locator(".chain li")).to_have_text(chain)
    visit(page, plants, "entity/organ")
    page.get_by_role("button", name="How is it related").click()
    page.keyboard.type("part 150\n")
    last = "leaf PO:0025034 is_a plant organ organ"
    expect(page.locator(".chain li")).to_have_text([*chain, last])
    visit(page, plants, "why/arts/organ")
    expect(page.locator("main")).to_contain_text("No chain")


def test_a_picture_counts_the_children_and_draws_those_without_a_page(page, tmp_path):
    data = Hierarchy.from_edges([(f"kind {at}", "animal") for at in range(47)])
    box_keras.write_report(box_keras.fit(data), tmp_path / "page.html", max_entities=1)
    visit(page, tmp_path / "page.html", "entity/animal")
    drawn = page.locator("rect[data-role=child]").count()
    assert drawn > 3
    expect(page.locator(".picture")).to_contain_text(f"Drawn: {drawn} of its 47 children.")
    expect(page.locator("svg a")).to_have_text(["animal"])
    expect(page.locator(".picture")).not_to_contain_text("soft")


@pytest.mark.parametrize("scale", ["rank", "linear"])
def test_soft_edges_are_explained_and_no_box_lies_mostly_in_a_stranger(page, tmp_path, scale):
    """`pup` is a hair outside `dog`. `fox` is nearly inside it, but far away in one dimension."""
    corners = {
        "canine": [[-50, -50, -50], [90, 90, 90]],
        "dog": [[0, 0, 0], [40, 40, 40]],
        "pup": [[-0.5, 5, 5], [20, 20, 20]],
        "fox": [[-1, 25, 60], [39, 35, 80]],
    }
    data = Hierarchy.from_edges([("dog", "canine"), ("pup", "dog"), ("fox", "canine")])
    lower, upper = np.array([corners[name] for name in data.names], np.float32).swapaxes(0, 1)
    model = boxes_from_table(np.stack([lower, upper - lower], axis=1), 1).model
    box_keras.write_report(BoxSpace(model, data, {"is_a": 0.9}), tmp_path / "page.html")
    visit(page, tmp_path / "page.html", "entity/dog")
    for control, value in ("#across", "0"), ("#down", "1"), ("#scale", scale):
        page.select_option(control, value)
    expect(page.locator(".picture")).to_contain_text("not wholly inside: pup in dog.")
    drawn = page.locator("rect").evaluate_all(f"all => all.map({RECTANGLE})")
    drawn = {id: np.array(ends) for _, id, ends in drawn}
    if scale == "rank":
        assert 0 < share_inside(drawn["fox"], drawn["dog"]) <= 0.8
    else:
        assert drawn.keys() == {"canine", "dog", "pup"}
        expect(page.locator(".picture")).to_contain_text("not related to: fox.")


def test_a_click_on_a_label_survives_a_tremor_and_a_drag_is_no_click(page, plants):
    for distance, title in (2, "plant organ"), (60, "leaf"):
        visit(page, plants, "entity/PO%3A0025034")
        label = page.locator("svg a", has_text="plant organ")
        label.hover()
        before = label.bounding_box()
        page.mouse.down()
        centre = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
        page.mouse.move(centre[0] + distance, centre[1], steps=2)
        page.mouse.up()
        expect(page.locator("h1 > bdi")).to_have_text(title)
    assert label.bounding_box()["x"] == pytest.approx(before["x"] + 60, abs=2)


@pytest.mark.parametrize("name", ["po.obo", "google_ids_en-US.txt"])
def test_no_picture_shows_a_false_nesting(page, tmp_path, data_dir, name):
    space = box_keras.fit(box_keras.read_hierarchy(data_dir / "hierarchies" / name))
    box_keras.write_report(space, tmp_path / "page.html")
    visit(page, tmp_path / "page.html", "")
    pictures = page.evaluate(f"""() => JSON.stringify(data.names.map((_, entity) =>
        [...picture(entity).querySelectorAll("rect")].map({RECTANGLE})))""")
    pairs = [pair for drawn in json.loads(pictures) for pair in itertools.permutations(drawn, 2)]
    shares = share_inside(*np.array([[a[2], b[2]] for a, b in pairs]).transpose(1, 2, 3, 0))
    nested, covered = (
        {(*a[:2], *b[:2]) for a, b in itertools.compress(pairs, shares > least)}
        for least in (1 - 1e-9, 0.801)
    )
    assert all(one in nested or (*one[2:], *one[:2]) in nested for one in covered)
    assert {
        ("is_a", a, "is_a", b) for a, b in space.hierarchy.named(space.hierarchy.edges())
    } <= nested
    for inner_relation, inner, relation, outer in nested:
        a, b = space.box(inner, inner_relation), space.box(outer, relation)
        assert (b[0] <= a[0]).all()
        assert (a[1] <= b[1]).all()
    for relation in space.relations:
        true = set(space.hierarchy.named(space.hierarchy.implied(relation)))
        drawn = {(a, b) for own, a, its, b in nested if (own, its) == ("is_a", relation) and a != b}
        assert drawn <= true
