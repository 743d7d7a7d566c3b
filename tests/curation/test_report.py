"""The page that `report` writes, in headless Chromium."""

import json
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

import box_keras
from box_keras import BoxSpace, Hierarchy, InputError
from box_keras.core.outputs import Output
from box_keras.curation.page.contents import column
from box_keras.curation.page.lists import all_lists
from box_keras.curation.page.page import PAGE, write_page
from box_keras.curation.page.review import Review
from box_keras.curation.page.selection import Selection
from box_keras.models.anatomy import boxes_from_table
from tests import oracles
from tests.curation.pages import MARKUP, rows, visit
from tests.samples import random_dag, vehicles
from tests.scoring.test_all_pairs import deep_space
from trainers import query, report


def outlines(page):
    return page.locator("svg rect").evaluate_all(
        "all => Object.fromEntries(all.filter(one => one.dataset.role !== 'related').map(one => {"
        "const {x, y, width, height} = one.getBBox();"
        "return [one.dataset.id, [[x, y], [x + width, y + height]]] }))"
    )


@pytest.fixture(scope="module")
def flawed(tmp_path_factory):
    """Random boxes, which get many facts wrong both ways."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("flawed")
    table = np.stack([rng.uniform(0, 4, (240, 3)), rng.uniform(0.5, 4, (240, 3))], axis=1)
    model = boxes_from_table(table.astype(np.float32), 2).model
    space = BoxSpace(model, random_dag(120, parts=30), {"is_a": 0.3, "has_part": 0.4})
    space.export(folder)
    report.COMMAND.main([f"--model_dir={folder}", f"--output={folder}/page.html", "--noaudit"])
    return space, folder


@pytest.fixture(scope="module")
def exact(tmp_path_factory):
    path = tmp_path_factory.mktemp("exact") / "page.html"
    space = box_keras.fit(vehicles())
    box_keras.write_report(space, path)
    return space, path


def test_its_numbers_are_those_of_query(page, flawed, capsys):
    space, folder = flawed

    def agree(shown, *words):
        capsys.readouterr()
        query.COMMAND.main([f"--model_dir={folder}", "--json", *words])
        answers = {one["name"]: one["probability"] for one in json.loads(capsys.readouterr().out)}
        held = {name: float(p) for name, p, remark in shown if "rejected" not in remark}
        assert held == pytest.approx(answers, rel=1e-5)
        unstated = [name for name, _, remark in shown if remark in ("why?", "not in the data")]
        assert unstated == [name for name in answers if name in unstated]

    entity = next(
        name
        for name in space.names
        if min(map(len, (space.ancestors(name), space.parts(name), space.wholes(name)))) > 2
    )
    visit(page, folder / "page.html", f"entity/{entity}")
    agree(rows(page, "tails", "is_a"), "ancestors", entity)
    agree(rows(page, "tails", "has_part"), "parts", entity)
    agree(rows(page, "heads", "has_part"), "wholes", entity)


def test_it_marks_what_the_model_gets_wrong(page, flawed):
    space, folder = flawed
    data = space.hierarchy
    true = set(data.named(np.array(list(oracles.truth(data, "is_a")))))
    said = {(head, tail) for head in data.names for tail in space.ancestors(head)}
    visit(page, folder / "page.html", "errors")
    for kind, expected in ("accepted", said - true), ("rejected", true - said):
        listed = [(head, tail) for head, _, tail, _ in rows(page, kind, "is_a")]
        assert len(listed) == min(len(expected), 500)
        assert set(listed) <= expected
        expect(page.locator(f"[data-kind={kind}] h2").first).to_contain_text(f"{len(expected):,}")
    visit(page, folder / "page.html", "entity/n3")
    children = rows(page, "heads", "is_a")
    assert {row[0] for row in children} == {a for a, b in data.named(data.edges()) if b == "n3"}
    for child, probability, remark in children:
        assert float(probability) == pytest.approx(space.probability(child, "n3"), rel=1e-4)
        assert remark == ("stated" if (child, "n3") in said else "stated rejected")
    remarks = {tail: remark for tail, _, remark in rows(page, "tails", "is_a")}
    for words, facts in ("not in the data", said - true), ("rejected", true - said):
        assert {b for b in remarks if words in remarks[b]} == {b for a, b in facts if a == "n3"}
    parts = data.named(np.array(list(oracles.truth(data, "has_part"))))
    rejected = [(a, b) for a, b in parts if a != b and not space.holds(a, b, "has_part")]
    part = min(rejected)[1]
    visit(page, folder / "page.html", f"entity/{part}")
    listed = {row[0] for row in rows(page, "heads", "has_part") if "rejected" in row[2]}
    wholes = {a for a, b in rejected if b == part}
    assert len(listed) >= min(len(wholes), 100)
    assert listed <= wholes
    visit(page, folder / "page.html", "overview")
    f1 = f"{200 * len(said & true) / (len(said) + len(true)):.2f}"
    expect(page.locator("[data-heading=F1]").first).to_have_text(f1)
    expect(page.locator("#trust")).to_contain_text("The model misses")


def test_the_keyboard_is_enough(page, exact):
    visit(page, exact[1], "overview")
    page.keyboard.press("/")
    page.keyboard.type("CAR")
    expect(page.get_by_role("option")).to_have_text(["car · in vehicle", "car door · in door"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("car door")
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("door")
    page.keyboard.press("/")
    page.keyboard.type("coupe\n")
    expect(page.locator("h1")).to_have_text("coupé")
    for _ in range(30):
        if page.evaluate("document.activeElement.tagName") != "svg":
            page.keyboard.press("Tab")
    before = np.array(outlines(page)["coupé"])
    page.keyboard.press("-")
    smaller = np.array(outlines(page)["coupé"])
    np.testing.assert_allclose(np.diff(smaller, axis=0) * 1.5, np.diff(before, axis=0), rtol=1e-3)
    page.keyboard.press("ArrowRight")
    assert outlines(page)["coupé"][0][0] < smaller[0, 0]
    page.keyboard.press("0")
    np.testing.assert_allclose(outlines(page)["coupé"], before)
    page.go_back()
    expect(page.locator("h1")).to_have_text("door")


def test_the_picture_is_true_to_the_chosen_dimensions(page, exact, flawed):
    visit(page, exact[1], "entity/car")
    drawn = {name: np.array(corners) for name, corners in outlines(page).items()}
    assert set(drawn) == {"vehicle", "car", "sedan", "coupé", "bicycle", "houseboat"}
    for a, b in ((a, b) for a in drawn for b in drawn if a != b):
        is_inside = (drawn[a][0] > drawn[b][0]).all() and (drawn[a][1] < drawn[b][1]).all()
        assert is_inside == exact[0].holds(a, b)

    space, folder = flawed
    visit(page, folder / "page.html", "entity/n3")
    for control, value in ("#scale", "linear"), ("#across", "2"), ("#down", "0"):
        page.select_option(control, value)
    drawn = outlines(page)
    pixels, true = np.array(list(drawn.values())), np.array(list(map(space.box, drawn)))
    for axis, dim in enumerate((2, 0)):
        assert np.corrcoef(pixels[..., axis].ravel(), true[..., dim].ravel())[0, 1] > 0.99999
    page.locator("svg").hover()
    page.keyboard.down("Control")
    page.mouse.wheel(0, 100)
    page.keyboard.up("Control")
    expect(page.locator("rect[data-role=named]")).not_to_have_attribute("x", str(drawn["n3"][0][0]))
    page.get_by_role("button", name="This box").click()
    assert np.diff(outlines(page)["n3"], axis=0).min() > 440


def test_of_equal_boxes_the_one_that_holds_is_drawn_around(page, tmp_path):
    data = Hierarchy.from_edges([("Łódź", "city"), ("city", "place"), ("place", "thing")])
    space = BoxSpace(boxes_from_table(np.ones((4, 2, 2), np.float32), 1).model, data)
    box_keras.write_report(space, tmp_path / "page.html")
    visit(page, tmp_path / "page.html", "entity/city")
    drawn = outlines(page)
    assert sorted(drawn, key=lambda name: drawn[name][0]) == ["thing", "place", "city", "Łódź"]
    page.fill("#search", "lodz")
    expect(page.locator("#found")).to_have_text("1 found")


def test_a_retired_entity_is_marked_and_is_no_root_and_no_hint(page, exact, tmp_path):
    old, path = exact[0], tmp_path / "page.html"
    kept = [at for at, name in enumerate(old.names) if name != "sedan"]
    space = box_keras.extend(old, old.hierarchy.subset(np.array(kept))).space
    space.settings["split_dir"] = "/home/private"
    box_keras.write_report(space, path)
    assert "/home/private" not in path.read_text(encoding="utf-8")
    visit(page, path, "overview")
    expect(page.locator("main")).to_contain_text("vehicle")
    expect(page.locator("main")).not_to_contain_text("sedan")
    expect(page.locator("main")).to_contain_text("Retired entities: 1")
    visit(page, path, "entity/sedan")
    expect(page.locator(".notice")).to_contain_text("retired")


def test_it_shows_the_weights_as_they_are_now(page, exact, tmp_path):
    data = exact[0].hierarchy
    space = BoxSpace(box_keras.build_joint_model(data.n_entities, exact[0].dim), data)
    space.model.set_weights(exact[0].model.get_weights())
    box_keras.write_report(space, tmp_path / "page.html")
    visit(page, tmp_path / "page.html", "entity/sedan")
    assert {"car", "vehicle"} <= {row[0] for row in rows(page, "tails", "is_a")}
    visit(page, tmp_path / "page.html", "overview")
    expect(page.locator("[data-heading=Recall]").first).to_contain_text("100")


def test_markup_stays_text_everywhere(page, tmp_path):
    edges = {"is_a": [[1, 0], [2, 0]], MARKUP[1]: [[1, 2]]}
    texts = {"labels": MARKUP[::-1], "definitions": MARKUP, "synonyms": [MARKUP] * 3}
    space = box_keras.fit(Hierarchy(MARKUP, edges, **texts, source=MARKUP[0], version=MARKUP[1]))
    space.settings |= {MARKUP[0]: MARKUP[1], "left_out": {MARKUP[1]: 1}}
    box_keras.write_report(space, tmp_path / "page.html")
    for address in (
        "overview",
        "errors",
        f"why/{quote(MARKUP[1], '')}/{quote(MARKUP[2], '')}",
        "entity/%zz",
        *(f"entity/{quote(one, '')}" for one in MARKUP),
    ):
        visit(page, tmp_path / "page.html", address)
        page.fill("#search", "<")
        expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(3)
        assert page.title().endswith(MARKUP[0])
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.locator("h1").text_content() == f"{MARKUP[0]} {MARKUP[2]}"
    assert page.locator("main > p").first.text_content() == MARKUP[2]


def test_ten_thousand_entities_make_a_small_document_and_more_take_a_subtree(page, tmp_path):
    space, path = box_keras.fit(random_dag(10_000, second_parents=0)), tmp_path / "page.html"
    assert box_keras.write_report(space, path) == 10_000
    visit(page, path, "entity/n0")
    page.fill("#search", "n")
    expect(page.locator("#found")).to_have_text("10,000 found, 50 shown")
    assert page.locator("*").count() < 1000
    assert not page.locator(".notice").count()

    below = {"n5", *space.descendants("n5")}
    assert box_keras.write_report(space, path, root="n5") == len(below) + len(space.ancestors("n5"))
    leaf = max(below, key=lambda name: len(space.ancestors(name)))
    visit(page, path, f"entity/{leaf}")
    assert [row[0] for row in rows(page, "tails", "is_a")] == list(space.ancestors(leaf))

    assert box_keras.write_report(space, path, max_entities=50) == 50
    visit(page, path, "overview")
    expect(page.locator(".notice").first).to_contain_text(
        "50 of 10,000 entities, from the upper levels"
    )
    visit(page, path, f"entity/{leaf}")
    expect(page.locator("h1")).to_have_text("Not on this page")


def test_past_the_usual_limit_an_entity_keeps_the_datas_facts(page, exact, tmp_path):
    data = exact[0].hierarchy
    chosen = Selection.of(data, None, most_boxed=5, most=data.n_entities)
    review = Review(data, chosen.shown, None, [], [])
    write_page(exact[0], Output(tmp_path / "page.html", PAGE), chosen, review, None)
    visit(page, tmp_path / "page.html", "overview")
    page.fill("#search", "sedan")
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("raise --max_entities")
    found = [(name, remark) for name, _, remark in rows(page, "tails", "is_a")]
    assert found == [("car", "direct parent"), ("vehicle", "why?")]
    assert not page.locator("svg").count()
    true = set(data.named(np.array(list(oracles.truth(data, "has_part")))))
    for name in (data.names[at] for at in chosen.plain):
        page.evaluate("name => openEntity(numberOf.get(name))", name)
        expect(page.locator("h1")).to_have_text(name)
        parts, wholes = (
            [row[0] for row in rows(page, kind, "has_part")] for kind in ("tails", "heads")
        )
        listed = [(name, part) for part in parts] + [(whole, name) for whole in wholes]
        assert sorted(listed) == sorted(pair for pair in true if pair.count(name) == 1)


def test_the_page_reads_any_rows_of_any_column(page, exact):
    visit(page, exact[1], "overview")
    rng, types = np.random.default_rng(0), set()
    floats = rng.normal(size=70_000).astype(np.float32)
    for array in *(rng.integers(0, top, 9) for top in (2**8, 2**16, 2**32)), floats[:9], floats:
        packed, spans = column(array), [(a, b) for a in range(10) for b in range(a, 10)]
        read = "([column, spans]) => spans.map((span) => [...read(column, ...span)])"
        assert page.evaluate(read, [packed, spans]) == [array[a:b].tolist() for a, b in spans]
        types.add(packed["type"])
    assert types == {"uint8", "uint16", "uint32", "float32"}


def test_a_mistake_leaves_an_earlier_page_alone(exact):
    space, path = exact
    before = path.read_bytes()
    with pytest.raises(InputError, match="Did you mean 'sedan'"):
        box_keras.write_report(space, path, root="seddan")
    with pytest.raises(InputError, match="Only a model of boxes"):
        box_keras.write_report(space.model, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("seed", range(3))
def test_a_deep_entitys_list_is_its_hundred_nearest_ancestors(seed):
    space = deep_space(seed, 300)
    if not seed:  # every box is in its place
        space = box_keras.fit(space.hierarchy)
    data, shown = space.hierarchy, np.arange(0, 300, 2)
    stated, true = set(data.named(data.edges())), set(data.named(data.closure()))
    lists = next(all_lists(space.scorer, data, space.thresholds, shown))
    for entity, head in zip(shown, space.names[::2], strict=True):
        tails = [tail for tail in space.ancestors(head) if (head, tail) not in stated]
        rows = lists.owner == entity
        assert lists.count[entity] == len(tails)
        assert [space.names[at] for at in lists.other[rows]] == tails[:100]
        assert lists.is_true[rows].tolist() == [(head, tail) in true for tail in tails[:100]]
