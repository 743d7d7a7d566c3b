"""Keeping and downloading decisions in Firefox, whose storage and downloads are its own."""

import shutil

import pytest

import box_keras
from box_keras.curation.audit.findings import Gap
from tests.curation.pages import changes_in, listed_findings


@pytest.fixture
def firefox(tmp_path):
    """Playwright drives only a Firefox of its own making, so this is Mozilla's driver."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    marionette = pytest.importorskip("marionette_driver.marionette")
    preferences = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    preferences["browser.download.alwaysOpenPanel"] = False
    browser = marionette.Marionette(
        bin=program,
        port=0,
        headless=True,
        prefs=preferences,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
    )
    browser.start_session()
    yield browser
    browser.quit(clean=True, in_app=False)
    browser.cleanup()


def test_decisions_outlast_a_restart_and_rejections_a_round(firefox, tmp_path):
    from marionette_driver import Wait

    data, path, decisions = (tmp_path / name for name in ("data.csv", "page.html", "decisions.csv"))
    data.write_text("child,parent\ntea,drink\nmaté,drink\njuice,drink\n", encoding="utf-8")
    gaps = [Gap("maté", "is_a", "tea", 0.9, ""), Gap("juice", "is_a", "tea", 0.8, "")]

    def report(gaps):
        space = box_keras.fit(box_keras.read_hierarchy(data))
        box_keras.write_report(space, path, findings=listed_findings(gaps=gaps))

    def states():
        firefox.navigate("about:blank")
        firefox.navigate(f"{path.as_uri()}#review")
        Wait(firefox).until(lambda _: firefox.find_elements("css selector", ".review"))
        cards = firefox.find_elements("css selector", ".card")
        return [card.get_attribute("data-decision") for card in cards]

    def press(text):
        firefox.find_element("xpath", f"//button[.='{text}']").click()

    report(gaps)
    assert states() == ["open", "open"]
    assert "for this file alone" in firefox.find_element("css selector", ".review").text
    press("Accept change")
    firefox.find_element("css selector", ".card.current").send_keys("r")
    firefox.restart(in_app=True)
    assert states() == ["accepted", "rejected"]
    press("Download decisions")
    Wait(firefox, timeout=20).until(lambda _: decisions.exists() and decisions.stat().st_size)
    assert changes_in(decisions) == ["add maté is_a tea accepted", "add juice is_a tea rejected"]
    assert box_keras.apply(data, decisions, data).added_facts == [("maté", "is_a", "tea")]
    report(gaps[1:])
    assert states() == []
