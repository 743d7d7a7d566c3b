"""Builds the manual's site, and reads its pages."""

import subprocess
import sys
from pathlib import Path

import lxml.html
import pytest

import box_keras

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    pytest.importorskip("mkdocs", reason="needs the docs extra")
    site = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", f"--site-dir={site}"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return {path: lxml.html.parse(path) for path in site.rglob("*.html") if path.stem != "404"}


def test_a_page_loads_only_files_of_the_site(pages):
    for path, page in pages.items():
        addresses = page.xpath("//@src | //link/@href")
        assert addresses
        assert [one for one in addresses if not (path.parent / one).is_file()] == [], path.name


def test_the_reference_shows_each_public_name_with_its_example_as_code(pages):
    (page,) = (page for path, page in pages.items() if path.name == "api.html")
    shown = {title.get("id"): title.getparent() for title in page.xpath("//article//h3")}
    assert sorted(shown) == sorted(f"box_keras.{name}" for name in box_keras.__all__)
    for name, part in shown.items():
        assert any(">>> " in code.text_content() for code in part.xpath(".//pre")), name
