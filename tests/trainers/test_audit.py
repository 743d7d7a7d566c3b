import csv
import io
import json

import pytest

import box_keras

KINDS = ["piano", "drum", "flute", "horn", "harp"]
SIZES = ["tiny", "small", "large", "bass", "steel"]


@pytest.mark.usefixtures("brief_exports")
def test_json_csv_and_the_table_tell_the_same(run, tmp_path):
    edges = [(f"{size} {kind}", kind) for kind in KINDS for size in SIZES]
    edges += [(kind, "instrument") for kind in KINDS] + [("=toy drum", "horn"), ("red harp", None)]
    box_keras.fit(box_keras.Hierarchy.from_edges(edges)).export(tmp_path)
    command = "audit", f"--model_dir={tmp_path}", "--encoder=none", "--limit=1"
    printed = run(*command, "--json")
    assert "scores are rough" in printed.err
    found = json.loads(printed.out)
    assert list(found["doubtful"][0]) == ["head", "relation", "tail", "score", "instead", "why"]
    assert list(found["missing"][0]) == ["head", "relation", "tail", "score", "why"]
    assert [row[:4] for row in csv.reader(io.StringIO(run(*command, "--csv").out))] == [
        ["action", "head", "relation", "tail"],
        ["remove", "'=toy drum", "is_a", "horn"],
        ["add", "'=toy drum", "is_a", "drum"],
        ["add", "red harp", "is_a", "harp"],
    ]
    assert found["doubtful"][0]["why"] in run(*command).out
    assert "Doubtful: none scores 1 or more." in run(*command, "--min_score=1").out
    assert "Nothing scores 1 or more" in run(*command, "--min_score=1", "--csv").err
    assert "min_score" in run(*command, "--min_score=50", fails=True)
    assert "--model_dir is required" in run("audit", fails=True)
