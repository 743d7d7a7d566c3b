"""The whole `fit` command on a synthetic taxonomy of NCBI's size, and on one a tenth as large.

    python benchmarks/scale.py [bushy] [even]

`synthetic.py` explains the two shapes. F1 is the command's own, on 10,000 sampled heads.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from processes import FIT, Finished, Worker, measured
from synthetic import SHAPES, write_taxonomy

SIZES = (250_000, 2_500_000)


def written(path: Path, n_entities: int, shape: str) -> Iterator[None]:
    write_taxonomy(path, n_entities, shape)
    yield


def fitted(n_entities: int, shape: str) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        writer = Worker(written, Path(folder, "taxonomy.tsv"), n_entities, shape)
        next(writer)
        writer.close()
        files = f"--data={folder}/taxonomy.tsv", f"--export_dir={folder}"
        run = measured([*FIT, *files, "--allow_inexact", "--json"])
    result = json.loads(run.output)
    print(
        f"{shape}, {n_entities:,} entities: F1 {result['metrics']['all_pairs']['is_a']['f1']:.2f}, "
        f"dim {result['dim']}, {run.seconds:.0f} s, {run.gigabytes:.2f} GB",
        flush=True,
    )
    return run


if __name__ == "__main__":
    for shape in sys.argv[1:] or SHAPES:
        small, large = (fitted(size, shape) for size in SIZES)
        time, memory = large.seconds / small.seconds, large.gigabytes / small.gigabytes
        print(f"{shape}: {time:.1f} times the time, {memory:.1f} times the memory", flush=True)
