"""qapx's files."""

import os
from typing import Any

from . import _core
from ._arrays import Array, as_path


def read_instance(source: str | os.PathLike[str]) -> tuple[Array, Array]:
    """The flow and the distance matrix of a QAPLIB file, or of a built-in instance.

    A file with linear costs is refused, since they would be lost: give `solve` its path instead.
    """
    flow, distance, linear = instance_at(source, None)
    if linear is not None:
        raise ValueError(f"{source} has linear costs too; give its path to solve or bound")
    return flow, distance


def instance_at(source: str | os.PathLike[str], linear: Any) -> tuple[Array, Array, Any]:
    """The flows, the distances, and either the file's linear costs or the caller's."""
    flow, distance, own = _core.read_instance(as_path(source, "source"))
    if own is not None and linear is not None:
        raise ValueError(f"{source} has linear costs of its own; give one set")
    return flow, distance, linear if own is None else own


def read_log(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """The jobs of a run log, oldest first, with those that are still running or were killed.

    A job has `workload`, `instance`, `algorithm`, `parameters`, `seed`, `devices` and more. Each of
    its `runs` has `cost`, `seconds`, `iterations`, `reached_target`, a `permutation` that counts
    from 0, a `trace` with rows of seconds and cost, and the workload's own `tables`.
    `pandas.DataFrame(job["runs"])` makes a table of them.
    """
    return _core.read_log(as_path(path, "path"))
