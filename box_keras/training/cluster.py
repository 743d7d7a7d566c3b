"""The names of the strategies, and a check of `TF_CONFIG` that does not wait for TensorFlow."""

import json
import os
import re

from box_keras.errors import InputError

MIRRORED, MULTI_WORKER = STRATEGIES = ("mirrored", "multi_worker")

_JOBS = ("chief", "worker")
_EXAMPLE = '{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", "index": 0}}'


def check_tf_config() -> bool:
    """Returns whether this process is the chief. TensorFlow would train alone, hang or abort.

    Raises:
        InputError: `TF_CONFIG` does not name the workers, and this one among them.
    """
    text = os.environ.get("TF_CONFIG", "")
    try:
        config = json.loads(text)
        cluster = dict(config["cluster"])
        job = config["task"]["type"]
        index = config["task"]["index"]
    except json.JSONDecodeError as error:
        raise _refusal(f"is not JSON ({error})" if text else "is not set") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise _refusal("lacks a cluster, or a task with a type and an index") from None
    for name, addresses in cluster.items():
        if name not in _JOBS:
            raise _refusal(f"has the job {name!r}, and only {' and '.join(_JOBS)} can be used")
        if not isinstance(addresses, list) or not all(map(_is_address, addresses)):
            raise _refusal(f"has {addresses!r} as {name}, which is no list of host:port")
    every = [address for addresses in cluster.values() for address in addresses]
    if len(set(every)) < len(every) or len(cluster.get("chief", ())) > 1:
        raise _refusal("has an address twice, or two chiefs")
    if job not in _JOBS or str(index) not in map(str, range(len(cluster.get(job, ())))):
        raise _refusal(f"has no {job!r} number {index!r} in its cluster")
    return job == "chief" or (int(index) == 0 and not cluster.get("chief"))


def _is_address(text: object) -> bool:
    match = isinstance(text, str) and re.fullmatch(r"\S+:([0-9]{1,5})", text)
    return bool(match and 0 < int(match[1]) < 2**16)


def _refusal(fault: str) -> InputError:
    return InputError(f"{MULTI_WORKER} needs TF_CONFIG, which {fault}. Set it like {_EXAMPLE}")
