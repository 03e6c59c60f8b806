"""qapx's files."""

import os
from typing import Any

from . import _core
from ._arrays import Array, as_path


def read_instance(source: str | os.PathLike[str]) -> tuple[Array, Array]:
    """The flow and the distance matrix of a QAPLIB file, or of a built-in instance."""
    return _core.read_instance(as_path(source, "source"))


def read_log(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """The jobs of a run log, oldest first, with those that are still running or were killed.

    A job has `workload`, `instance`, `algorithm`, `parameters`, `seed`, `devices` and more. Each of
    its `runs` has `cost`, `seconds`, `iterations`, `reached_target`, a `permutation` that counts
    from 0, a `trace` with rows of seconds and cost, and the workload's own `tables`.
    `pandas.DataFrame(job["runs"])` makes a table of them.
    """
    return _core.read_log(as_path(path, "path"))
