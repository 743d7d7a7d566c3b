"""Writes one HTML page on which to explore an exported model. It needs no server and no network.

box-keras report --model_dir=saved_models/plants --output=plants.html
box-keras report --model_dir=saved_models/wordnet --output=animals.html --root=animal.n.01
"""

import json

from absl import flags

from box_keras.messages import printable
from box_keras.storage import draft_of
from box_keras.views.plots.source import boxes_of
from box_keras.views.report.page import MAX_ENTITIES, write_report
from trainers.command import Command, note, required
from trainers.flag import Flag
from trainers.model_flags import MODEL_DIR, load_model

FLAGS = (
    MODEL_DIR,
    Flag("output", str, "The HTML file to write.", "report.html"),
    Flag("root", str, "Show only this entity, with its descendants and its ancestors."),
    Flag("max_entities", int, "Of more entities, the upper levels are shown.", MAX_ENTITIES, 1),
    Flag("title", str, "By default, the name of the data."),
)


def run(values: flags.FlagValues, _: list[str]) -> None:
    output = required(values, "output")
    with draft_of(output):  # a wrong path need not wait for the model
        pass
    space = boxes_of(load_model(values))
    options = {name: values[name].value for name in ("root", "max_entities", "title")}
    shown = write_report(space, output, **options)
    if options["max_entities"] <= shown < len(space.names):
        note("Only the upper levels fit. Choose a branch with --root, or raise --max_entities.")
    if values.json:
        print(
            json.dumps({"output": output, "shown": shown, "entities": len(space.names)}, indent=2)
        )
    else:
        print(f"Wrote {printable(output)}, with {shown:,} of {len(space.names):,} entities")


COMMAND = Command(__doc__, FLAGS, run)

if __name__ == "__main__":
    COMMAND.main()
