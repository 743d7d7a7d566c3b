import json

import pytest

from box_keras.data.read import read_source


@pytest.mark.filterwarnings("ignore:.*cycle", "error:.*(direction|header|columns|parent)")
def test_counts_agree_with_networkx_obonet_and_rdflib(data_dir):
    folder = data_dir / "hierarchies"
    expected = json.loads((folder / "expected.json").read_text())
    found = {}
    for name, relations in expected.items():
        summary = read_source(folder / name).summary()["relations"]
        found[name] = {
            relation: {count: summary[relation][count] for count in counts}
            for relation, counts in relations.items()
        }
    assert found == expected


def test_an_ontology_is_the_same_in_three_formats(read, data_dir):
    obo, *others = (
        read(data_dir / "hierarchies" / f"sofa.{end}") for end in ("obo", "owl", "json")
    )
    for other in others:
        assert other.facts == obo.facts
        assert other.labels == obo.labels
        assert other.definitions == obo.definitions


def test_a_taxonomy_with_few_accents_survives_a_save_from_excel(read, data_dir):
    text = (data_dir / "hierarchies/google_ids_en-US.txt").read_text("utf-8")
    assert read(text.encode("cp1252")).labels == read(text).labels
