"""What a hierarchy remembers of its file: obsolete ids, the format, and what was not read."""
# ruff: noqa: E501

import json
import pickle

import pytest

import box_keras
from box_keras.data.read import read_source

OBO = "http://purl.obolibrary.org/obo/"
REPLACED_BY = f"{OBO}IAO_0100001"
CONSIDER = "http://www.geneontology.org/formats/oboInOwl#consider"
FILES = {
    "obo": "[Term]\nid: A:2\nis_a: A:1\n\n[Term]\nid: A:3\nis_obsolete: true\n"
    "replaced_by: A:2 ! two\nconsider: A:1\n",
    "turtle": f"""@prefix : <{OBO}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        :A_2 <http://www.w3.org/2000/01/rdf-schema#subClassOf> :A_1 .
        :A_3 a owl:Class; owl:deprecated true; <{REPLACED_BY}> :A_2; <{CONSIDER}> "A:1" .""",
    "obographs": json.dumps({"graphs": [{
        "edges": [{"sub": f"{OBO}A_2", "pred": "is_a", "obj": f"{OBO}A_1"}],
        "nodes": [{"id": f"{OBO}A_3", "meta": {"deprecated": True, "basicPropertyValues": [
            {"pred": REPLACED_BY, "val": f"{OBO}A_2"}, {"pred": CONSIDER, "val": "A:1"},
        ]}}],
    }]}),
}  # fmt: skip


@pytest.mark.parametrize("format", FILES)
def test_an_obsolete_id_keeps_its_replacements_and_is_no_entity(tmp_path, format):
    (tmp_path / "file").write_text(FILES[format])
    data = box_keras.read_hierarchy(tmp_path / "file")
    for copy in data, data.below("A:1"), pickle.loads(pickle.dumps(data)):
        assert (copy.format, copy.obsolete) == (format, {"A:3": ("A:2", "A:1")})
        assert set(copy.names) == {"A:1", "A:2"}


@pytest.mark.usefixtures("brief_exports")
def test_an_export_keeps_them_when_it_grows(tmp_path):
    (tmp_path / "file").write_text(FILES["obo"])
    space = box_keras.fit(box_keras.read_hierarchy(tmp_path / "file"))
    more = box_keras.Hierarchy.from_edges([("A:4", "A:1")])
    box_keras.extend(space, add=more).space.export(tmp_path / "model")
    data = box_keras.load(tmp_path / "model").hierarchy
    assert (data.format, data.obsolete) == ("obo", {"A:3": ("A:2", "A:1")})


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("id,parent,price,stock\na,,3,\nb,a,,\nc,a,4,\n", {"values in 'price'": 2}),
        ('{"id": "a", "price": 3, "children": [{"id": "b", "price": 1}]}', {"values under 'price'": 2}),
    ],
)  # fmt: skip
def test_unread_columns_and_keys_are_counted(tmp_path, text, unread):
    (tmp_path / "file").write_text(text)
    assert read_source(tmp_path / "file").left_out() == unread
