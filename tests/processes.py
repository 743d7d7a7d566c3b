"""Runs Python code in processes of their own, forked from one that has imported TensorFlow.

That import takes longer than most of what they do. TensorFlow has not started any device yet.
"""

import ctypes
import fcntl
import gc
import json
import multiprocessing
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["tensorflow", "keras"])

MOUNTS, NETWORK, _USERS = 0x20000, 0x40000000, 0x10000000  # from unshare(2)
_SET_FLAGS, _UP = 0x8914, 1  # from netdevice(7)
_PATIENCE = 150


def has_namespaces():
    try:
        probe = ["unshare", "--map-root-user", "--net", "--mount", "true"]
        return subprocess.run(probe, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


class Python:
    """Starts what `python -c CODE ARGUMENTS` would, perhaps with its `own` mounts or network."""

    def __init__(self, code, *arguments, own=0, env=None, context=_SERVER):
        self._folder = tempfile.TemporaryDirectory()
        self._logs = [Path(self._folder.name, name) for name in ("out", "err")]
        job = code, list(map(str, arguments)), own, env or dict(os.environ), self._logs
        self.process = context.Process(target=_run, args=job)
        self.process.start()

    def signal(self, number, once):
        while not once() and self.process.is_alive():
            time.sleep(0.002)
        os.kill(self.process.pid, number)
        return self

    def result(self):
        """Waits for its end, and returns its status, its output and its errors."""
        self.process.join(_PATIENCE)
        self.process.kill()
        with self._folder:
            return [self.process.exitcode, *(log.read_text() for log in self._logs)]


def run_workers(commands, kill=None, once_exists=None):
    """Returns the `result` of real workers, of which one may be killed once a file exists.

    Workers listen on every interface, so they get a network in which loopback is the only one.
    """
    code = "import sys, tests.processes as own; own.be_cluster(sys.argv[1])"
    job = json.dumps([commands, kill, once_exists], default=str)
    status, results, errors = Python(code, job, own=NETWORK).result()
    assert status == 0, errors
    return json.loads(results)


def be_cluster(job):
    commands, kill, once_exists = json.loads(job)
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en"))] == []
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    cluster = {"worker": [f"localhost:{2222 + at}" for at in range(len(commands))]}
    direct = {name: text for name, text in os.environ.items() if "proxy" not in name.lower()}
    workers, here = [], multiprocessing.get_context("fork")
    for at, command in enumerate(commands):
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": at}})
        workers.append(Python(*command, env=direct | {"TF_CONFIG": config}, context=here))
    if kill is not None:
        workers[kill].signal(signal.SIGKILL, Path(once_exists).exists)
    json.dump([worker.result() for worker in workers], sys.stdout)


def _run(code, arguments, own, env, logs):
    libc, ids = ctypes.CDLL(None, use_errno=True), (os.getuid(), os.getgid())
    for descriptor, log in enumerate(logs, 1):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT), descriptor)
    if own:
        assert libc.unshare(own | _USERS) == 0, os.strerror(ctypes.get_errno())
        maps = {"setgroups": "deny", "uid_map": f"0 {ids[0]} 1", "gid_map": f"0 {ids[1]} 1"}
        for name, text in maps.items():
            Path("/proc/self", name).write_text(text)
    if sys.platform == "linux":
        libc.prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG: no worker outlives its cluster
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["-c", *arguments]
    gc.freeze()
    exec(code, {"__name__": "__main__"})
