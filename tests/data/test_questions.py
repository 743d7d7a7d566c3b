import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from box_keras import InputError
from box_keras.data.lists.questions import read_questions

NAME = st.text('ab,"é7 ', min_size=1, max_size=5).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(NAME, NAME, NAME), min_size=1, max_size=6),
    st.permutations(range(3)),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_facts_survive_any_column_order(tmp_path_factory, facts, order, separator, encoding):
    text = io.StringIO()
    rows = [("Head", "Relation", "Tail"), *facts]
    csv.writer(text, delimiter=separator).writerows([row[at] for at in order] for row in rows)
    path = tmp_path_factory.mktemp("questions") / "facts.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert [question[1:] for question in read_questions(path, "is_a")] == facts


def test_two_columns_take_the_given_relation(tmp_path):
    (tmp_path / "f").write_text("007,nan\n\n007,nan\n")
    assert read_questions(tmp_path / "f", "r") == [(1, "007", "r", "nan"), (3, "007", "r", "nan")]


def test_a_short_line_is_named(tmp_path):
    (tmp_path / "f").write_text("a,is_a,b\nc,is_a,d\ne,f\n")
    with pytest.raises(InputError, match="f: Line 3 is not a fact"):
        read_questions(tmp_path / "f", "is_a")


def test_a_given_encoding_rules(tmp_path):
    (tmp_path / "f").write_text("café,drink\n", "cp850")
    assert read_questions(tmp_path / "f", "r", "cp850") == [(1, "café", "r", "drink")]
