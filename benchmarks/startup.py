"""How long each command takes to answer `--help`, a mistyped flag and a missing file.

    python benchmarks/startup.py

Each figure is the median of three runs, in seconds. Importing TensorFlow is timed beside them.
"""

import statistics
import subprocess
import sys
import tempfile
import time

from trainers.__main__ import COMMANDS

MISSING = {
    "fit": ["--data=missing.csv", "--export_dir=model"],
    "describe": ["--data=missing.csv"],
    "query": ["--model_dir=missing", "ancestors", "dog"],
    "evaluate": ["--model_dir=missing"],
    "plot": ["volumes", "--model_dir=missing", "--output=boxes.png"],
    "report": ["--model_dir=missing", "--output=report.html"],
    "extend": ["--model_dir=missing", "--add=missing.csv"],
    "place": ["--model_dir=missing", "--term=dog"],
    "search": ["--data=missing.csv", "--search_dir=search", "--recipe=paper"],
    "reproduce": ["--split_dir=missing"],
}


def seconds(*arguments: str, says: str = "") -> float:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(3):
            start = time.perf_counter()
            done = subprocess.run([sys.executable, *arguments], capture_output=True, cwd=folder)
            times.append(time.perf_counter() - start)
    if says.encode() not in done.stdout + done.stderr:
        sys.exit(f"{' '.join(arguments)} did not say {says!r}: {done.stderr.decode()}")
    return statistics.median(times)


if __name__ == "__main__":
    print(f"{'':12}{'--help':>8}{'bad flag':>10}{'no file':>10}")
    for name in COMMANDS:
        command = "-m", "trainers", name
        row = f"{seconds(*command, '--help', says='flags:'):8.2f}"
        row += f"{seconds(*command, '--mistyped', says='mistyped'):10.2f}"
        missing = MISSING.get(name, ["--flagfile=missing"])
        print(f"{name:12}{row}{seconds(*command, *missing, says='missing'):10.2f}")
    print(f"{'import tensorflow':20}{seconds('-c', 'import tensorflow'):10.2f}")
