"""How long `report` takes to write its page, and how quickly the page responds in Chromium.

    python benchmarks/report.py

The model is `wordnet:joint`. A response is timed in the page, until the next frame is drawn.
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import box_keras

_TIMED = """async ([action, value]) => {
  const start = performance.now(), input = document.getElementById("search");
  if (action === "search") {
    input.value = value;
    input.dispatchEvent(new Event("input"));
  } else {
    location.hash = addressOf(value);
    await new Promise((done) => addEventListener("hashchange", done, { once: true }));
  }
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""

if __name__ == "__main__":
    space = box_keras.fit(box_keras.read_hierarchy("wordnet:joint"))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for root in "artifact.n.01", None:
            path, start = Path(folder, "page.html"), time.perf_counter()
            shown = box_keras.write_report(space, path, root=root)
            written, page = time.perf_counter() - start, browser.new_page()
            print(f"{shown:,} entities: {path.stat().st_size / 1e6:.0f} MB in {written:.0f} s")
            start = time.perf_counter()
            page.goto(path.as_uri())
            print(f"  opens in {time.perf_counter() - start:.1f} s")
            for action, values in ("search", "aeiouncdrt"), ("entity", range(0, shown, 100)):
                times = [page.evaluate(_TIMED, [action, value]) for value in values]
                print(f"  {action}: {statistics.median(times):.0f} ms, at most {max(times):.0f}")
