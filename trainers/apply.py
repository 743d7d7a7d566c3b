"""Writes accepted decisions into a copy of your own file. All other lines keep their bytes.

  box-keras apply --data=plants.obo --decisions=decisions.csv --output=plants-new.obo

It edits OBO, path lists, and CSV or TSV files of edges or records. For OWL and SKOS it writes a
SPARQL Update, and for any other format a list of edges. If one row is refused, nothing is written.
"""

import dataclasses
import json

from absl import flags

import box_keras
from box_keras.core.messages import listed, printable
from trainers import data_flags
from trainers.command import Command, note, required
from trainers.flag import Flag

ACCEPT_ABOVE = Flag(
    "accept_above", float, "Also accept the undecided suggestions with this score or more."
)
FLAGS = (
    *data_flags.DATA_FLAGS,
    Flag("decisions", str, "A file from the report page, from audit --csv or from place --output."),
    ACCEPT_ABOVE,
    Flag("output", str, "The file to write. It may be the file of --data."),
)


def run(values: flags.FlagValues, _: list[str]) -> None:
    paths = [required(values, name) for name in ("data", "decisions", "output")]
    options = data_flags.given_flags(values)
    del options["data"]
    done = box_keras.apply(*paths, accept_above=values.accept_above, **options)
    if values.json:
        print(json.dumps(dataclasses.asdict(done), indent=2))
        return
    lines = {
        "New entities": done.added,
        "New facts": [" ".join(one) for one in done.added_facts],
        "Removed facts": [" ".join(one) for one in done.removed_facts],
    }
    for title, texts in lines.items():
        print(f"{title}: {len(texts):,}" + f" ({listed(texts)})" * bool(texts))
    if done.undecided:
        print(f"Undecided, and so not applied: {done.undecided:,}")
    print(printable(f"Wrote {values.output}"))
    if done.rejected:
        note("To keep what was rejected out of the next review, give report the same --decisions.")


COMMAND = Command(__doc__, FLAGS, run)

if __name__ == "__main__":
    COMMAND.main()
