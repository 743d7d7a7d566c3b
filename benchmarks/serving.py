"""How fast an export of all of WordNet answers, through TensorFlow's C++ loader.

    python -m benchmarks.serving [VERSION_DIR ...]

With no folder it first exports `wordnet:hypernym` and `wordnet:joint`. Each figure is the median
of its calls, from names in to answers out, without a server's parsing and network.
"""

import gzip
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from scripts.cc_loader import Session

_BATCH, _BATCHES, _CALLS = 200_000, 9, 300


def seconds(session: Session, signature: str, **texts: np.ndarray) -> float:
    inputs = {name: session.tensor(some.tolist()) for name, some in texts.items()}
    start = time.perf_counter()
    session.run(signature, inputs)
    return time.perf_counter() - start


def measure(version: Path) -> None:
    stored = json.loads(gzip.decompress((version / "assets.extra/hierarchy.json.gz").read_bytes()))
    names, relations = np.array(stored["names"]), np.array(list(stored["edges"]))
    session, rng = Session(version), np.random.default_rng(0)

    def facts(size: int) -> float:
        head, tail = rng.choice(names, (2, size))
        relation = rng.choice(relations, size)
        return seconds(session, "serving_default", head=head, relation=relation, tail=tail)

    def listed(signature: str, relation: str) -> float:
        entity = rng.choice(names, 1)
        return seconds(session, signature, entity=entity, relation=np.array([relation]))

    def show(what: str, times: list[float]) -> None:
        median, slow = 1000 * np.percentile(times[1:], [50, 95])  # the first call is the warm-up
        print(f"  {what:28}{median:6.2f} ms, 95% within {slow:.2f}")

    print(f"{version}: {len(names):,} entities, TensorFlow {session.version}")
    rate = _BATCH / statistics.median([facts(_BATCH) for _ in range(1 + _BATCHES)][1:])
    print(f"  {f'batches of {_BATCH:,}':28}{rate / 1e6:6.2f} million facts a second")
    show("one fact", [facts(1) for _ in range(_CALLS)])
    for signature in ("ancestors", "descendants"):
        for relation in relations:
            show(f"{signature}, {relation}", [listed(signature, relation) for _ in range(_CALLS)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        versions = list(map(Path, sys.argv[1:]))
        for data in () if versions else ("hypernym", "joint"):
            flags = f"--data=wordnet:{data}", f"--export_dir={folder}/{data}"
            command = sys.executable, "-m", "trainers.fit", *flags
            subprocess.run(command, check=True, capture_output=True)
            versions.append(Path(folder, data, "1"))
        for version in versions:
            measure(version)
