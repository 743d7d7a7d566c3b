"""Runs a command on two real workers, in a network namespace of their own.

Workers listen on every interface, and in there loopback is the only one.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child"]
_SET_FLAGS, _UP = 0x8914, 1  # from netdevice(7)
_PATIENCE = 150


def is_possible():
    try:
        return subprocess.run([*_ISOLATED, "true"], capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def run_workers(commands, kill=None, once_exists=None):
    """Returns each worker's status, output and errors. One may be killed once a file exists."""
    job = json.dumps([commands, kill, once_exists], default=str)
    done = subprocess.run(
        [*_ISOLATED, sys.executable, __file__, job], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _inside(commands, kill, once_exists):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en"))] == []
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    cluster = {"worker": [f"localhost:{2222 + at}" for at in range(len(commands))]}
    direct = {name: text for name, text in os.environ.items() if "proxy" not in name.lower()}
    workers, logs = [], []
    for at, command in enumerate(commands):
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": at}})
        logs.append(log := [tempfile.TemporaryFile("w+"), tempfile.TemporaryFile("w+")])  # noqa: SIM115
        env = direct | {"TF_CONFIG": config}
        workers.append(subprocess.Popen(command, env=env, stdout=log[0], stderr=log[1]))
    deadline = time.monotonic() + _PATIENCE
    while None in [worker.poll() for worker in workers] and time.monotonic() < deadline:
        if kill is not None and Path(once_exists).exists():
            workers[kill].kill()
        time.sleep(0.02)
    texts = [[file.seek(0) or file.read() for file in log] for log in logs]
    json.dump([[one.poll(), *text] for one, text in zip(workers, texts, strict=True)], sys.stdout)


if __name__ == "__main__":
    _inside(*json.loads(sys.argv[1]))
