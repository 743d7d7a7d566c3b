"""Writes one HTML page on which to explore a model and review its data. It needs no network.

  box-keras report --model_dir=saved_models/plants --output=plants.html --proposals=proposals.csv
  box-keras report --model_dir=saved_models/wordnet --output=animals.html --root=animal.n.01

The audit's findings and the proposals form a queue. Download your decisions from the page, and
pass them to apply or extend.
"""

import contextlib
import json
import warnings
from typing import TYPE_CHECKING

from absl import flags

import box_keras
from box_keras.core.errors import DataWarning, InputError
from box_keras.core.messages import printable
from box_keras.core.outputs import Output
from box_keras.curation.page.page import MAX_ENTITIES, PAGE, write_report
from box_keras.views.plots.selection import boxes_of
from trainers.command import Command, note, required
from trainers.flag import Flag
from trainers.model_flags import MODEL_DIR, load_model
from trainers.place import ENCODER
from trainers.progress_bar import ProgressBar

if TYPE_CHECKING:
    from box_keras.curation.audit.findings import Findings
    from box_keras.graphs.hierarchy import Hierarchy

_MOST_AUDITED = 10_000  # entities. More take many minutes, which the user should ask for.
_AUDIT = f"Look for wrong and missing facts. By default, up to {_MOST_AUDITED:,} entities."

FLAGS = (
    MODEL_DIR,
    Flag("output", str, "The HTML file to write.", "report.html"),
    Flag("root", str, "Show only this entity, with its descendants and its ancestors."),
    Flag("max_entities", int, "Of more entities, the upper levels get boxes.", MAX_ENTITIES, 1),
    Flag("title", str, "By default, the title or the name of the data."),
    Flag("proposals", str, "Also review the new terms in this file, from place --output."),
    Flag("audit", bool, _AUDIT),
    Flag("decisions", str, "An earlier decisions file. The audit leaves out what it rejects."),
    ENCODER._replace(help=f"For the audit. {ENCODER.help} Or none, for structure and spelling."),
)


def run(values: flags.FlagValues, _: list[str], most_audited: int = _MOST_AUDITED) -> None:
    from box_keras.curation.lists.proposals import read_proposals

    output = required(values, "output")
    Output(output, PAGE)  # a wrong path need not wait for the model
    space = boxes_of(load_model(values))
    if values.root is not None:  # nor these mistakes for the audit
        space.hierarchy.index.numbers([values.root])
    if values.proposals is not None:
        read_proposals(values.proposals, space.hierarchy)
    names = "root", "max_entities", "title", "proposals", "decisions"
    options = {name: values[name].value for name in names}
    findings = _findings(values, space.hierarchy, most_audited)
    shown = write_report(space, output, findings=findings, **options)
    if options["max_entities"] <= shown < len(space.names):
        note("Only the upper levels have boxes. Choose a --root, or raise --max_entities.")
    note("Whoever gets the page can read the names, definitions and facts that it holds.")
    if values.json:
        print(
            json.dumps({"output": output, "shown": shown, "entities": len(space.names)}, indent=2)
        )
    else:
        print(f"Wrote {printable(output)}, with {shown:,} of {len(space.names):,} entities' boxes")


def _findings(values: flags.FlagValues, data: "Hierarchy", most: int) -> "Findings | None":
    """An audit that nobody asked for may fail, as without a network, and the page is written."""
    if values.audit is False:
        return None
    is_asked = any(values[name].present for name in ("audit", "decisions", "encoder"))
    if values.audit is None and data.n_entities > most:
        note(f"There are over {most:,} entities, so they are audited only with --audit.")
        return None
    encoder = None if values.encoder == "none" else values.encoder
    try:
        with contextlib.closing(ProgressBar()) as bar:
            return box_keras.audit(data, encoder, decisions=values.decisions, progress=bar.show)
    except InputError as error:
        if is_asked:
            raise
        warnings.warn(f"The page has no audit. {error}", DataWarning, stacklevel=1)
        return None


COMMAND = Command(__doc__, FLAGS, run)

if __name__ == "__main__":
    COMMAND.main()
