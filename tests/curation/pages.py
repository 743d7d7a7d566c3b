"""What the tests of the report's page share."""

import csv
from types import SimpleNamespace

MARKUP = [
    "</script><script>document.title='broken'</script>",
    "<img src=x onerror=\"document.title='broken'\">",
    "<!--<script> $title ${data} &amp; \u2028 #/%zz",
]


COLUMNS = ["action", "head", "relation", "tail", "decision"]


def listed_findings(doubts=(), gaps=(), notes=()):
    """Stands in for what `audit` returns."""
    return SimpleNamespace(doubtful=lambda limit: doubts, missing=lambda limit: gaps, notes=notes)


def visit(page, path, address):
    page.goto("about:blank")
    page.goto(f"{path.as_uri()}#{address}")


def download(page, button="Download decisions"):
    with page.expect_download() as event:
        page.get_by_role("button", name=button).click()
    return event.value.path()


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def changes_in(path):
    return [" ".join(row[column] for column in COLUMNS).strip() for row in read_rows(path)]


def changes(page):
    return changes_in(download(page))


def states(page):
    return page.locator(".card").evaluate_all("all => all.map(one => one.dataset.decision)")


def rows(page, kind, relation):
    section = page.locator(f'section[data-kind="{kind}"][data-relation="{relation}"]')
    while section.locator("button:visible").count():
        section.locator("button").dispatch_event("click")
    return section.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
