"""Shows that reading is linear: CPU time at 100,000 and at 1,000,000 edges, for every format.

  python benchmarks/reading.py [FORMAT ...]

Each file is a tree in which a node has ten children. The paths of such a tree are one level longer
at the larger size, so the last column gives the growth of the file too.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import openpyxl

from box_keras.data.read import read_hierarchy

SIZES = (100_000, 1_000_000)
RDF, RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"

Writer = Callable[[Path, int], object]


def edges(n: int) -> Iterator[tuple[int, int]]:
    return ((child + 1, (child - 1) // 10 + 1) for child in range(1, n + 1))


def by_line(form: str, top: str = "", bottom: str = "", between: str = "\n") -> Writer:
    """Writes `form` for each edge, with the child for `%(c)d` and the parent for `%(p)d`."""
    return lambda path, n: path.write_text(
        top + between.join(form % {"c": c, "p": p} for c, p in edges(n)) + bottom
    )


def by_path(separator: str, top: str = "") -> Writer:
    def write(path: Path, n: int) -> None:
        routes = {1: "n1"}
        for child, parent in edges(n):
            routes[child] = f"{routes[parent]}{separator}n{child}"
        path.write_text(top + "\n".join(routes.values()))

    return write


def nested_json(path: Path, n: int) -> None:
    nodes: dict[int, dict[str, Any]] = {1: {"id": 1}}
    for child, parent in edges(n):
        nodes[child] = {"id": child}
        nodes[parent].setdefault("children", []).append(nodes[child])
    path.write_text(json.dumps(nodes[1]))


def workbook(path: Path, n: int) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("child", "parent"), *edges(n)]:
        sheet.append(row)
    book.save(path)


WRITERS: dict[str, Writer] = {
    "edge list": by_line("n%(c)d,n%(p)d"),
    "id, parent, label": by_line("%(c)d,%(p)d,n%(c)d", "id,parent,name\n1,0,n1\n"),
    "triples": by_line("n%(c)d\t_hypernym\tn%(p)d"),
    "level columns": by_path(",", "L1,L2,L3,L4,L5,L6,L7\n"),
    "xlsx": workbook,
    "paths": by_path(" > "),
    "nested JSON": nested_json,
    "JSON records": by_line('{"id": %(c)d, "parents": [%(p)d]}', '[{"id": 1},', "]", ","),
    "NCBI": by_line("%(c)d\t|\t%(p)d\t|\tclade\t|"),
    "OBO": by_line("[Term]\nid: X:%(c)d\nname: n%(c)d\nis_a: X:%(p)d ! n%(p)d\n"),
    "OBO Graphs": by_line(
        '{"sub": "X:%(c)d", "pred": "is_a", "obj": "X:%(p)d"}', '{"graphs":[{"edges":[', "]}]}", ","
    ),
    "Turtle": by_line(":n%(c)d s:subClassOf :n%(p)d .", f"@prefix : <a:> . @prefix s: <{RDFS}> ."),
    "N-Triples": by_line(f"<a:n%(c)d> <{RDFS}subClassOf> <a:n%(p)d> ."),
    "RDF/XML": by_line(
        '<s:Class r:about="a:n%(c)d"><s:subClassOf r:resource="a:n%(p)d"/></s:Class>',
        f'<r:RDF xmlns:r="{RDF}" xmlns:s="{RDFS}">',
        "</r:RDF>",
    ),
    "JSON-LD": by_line(
        '{"@id": "a:n%(c)d", "s:subClassOf": {"@id": "a:n%(p)d"}}',
        f'{{"@context": {{"s": "{RDFS}"}}, "@graph": [',
        "]}",
        ",",
    ),
}


def measure(write: Writer, n: int) -> tuple[float, int]:
    """Returns the seconds of CPU time that reading `n` edges takes, and the file's size."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tree"
        write(path, n)
        start = time.process_time()
        hierarchy = read_hierarchy(path)
        seconds = time.process_time() - start
        if len(hierarchy.edges()) != n:
            sys.exit(f"Wrote {n} edges, but read {hierarchy}.")
        return seconds, path.stat().st_size


def main() -> None:
    print("| format | 100,000 edges | 1,000,000 edges | ratio | ratio of bytes |")
    print("|---|---:|---:|---:|---:|")
    for name in sys.argv[1:] or WRITERS:
        measure(WRITERS[name], 100)  # pays for the imports
        (small, few), (large, many) = (measure(WRITERS[name], n) for n in SIZES)
        cells = f"{small:.2f} s | {large:.1f} s | {large / small:.1f} | {many / few:.1f}"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
