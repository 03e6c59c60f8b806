"""A stand-in for scipy.optimize.quadratic_assignment."""

import operator
import sys
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _calls, _core
from ._arrays import Array, as_count, as_finite, is_networkx, is_sparse, one_of, resources
from ._instance import as_square
from ._solve import Progress

_OWN_METHODS = ["auto", "tabu", "memetic", "tempering", "ga"]
_COMMON_OPTIONS = {"maximize", "partial_match", "rng", "time_limit", "iterations", "callback"}
_COMMON_OPTIONS |= {"effort", "searches", "threads", "devices", "comm"}
_FAQ_OPTIONS = {"P0", "shuffle_input", "maxiter", "tol"}


class OptimizeResult(dict[str, Any]):
    """A dict whose keys are attributes too."""

    col_ind: Array
    """The node of B that each node of A is matched to."""
    fun: float
    """The objective."""
    nit: int
    """The iterations of one search."""

    def __init__(self, **items: Any) -> None:
        super().__init__(items)

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def _as_matrix(value: Any, name: str) -> Array:
    if is_sparse(value) or is_networkx(value):
        return as_square(value, name, "node")[0]
    matrix = np.atleast_2d(as_finite(value, name))
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"`{name}` must be square, but has the shape {matrix.shape}")
    if matrix.ndim != 2:
        raise ValueError(f"`A` and `B` must have exactly two dimensions, not {matrix.ndim}")
    return matrix


def _as_pairs(options: Mapping[str, Any], name: str, things: str, size: int) -> Array:
    if options.get(name) is None or np.size(options[name]) == 0:
        return np.empty((0, 2), int)
    given = np.atleast_2d(as_finite(options[name], name))
    pairs = given.astype(int)
    if len(pairs) > size:
        fault = f"can have only as many {things} as there are nodes, {size}"
    elif pairs.shape[1] != 2:
        fault = f"must have two columns, not {pairs.shape[1]}"
    elif pairs.ndim != 2:
        fault = f"must have exactly two dimensions, not {pairs.ndim}"
    elif pairs.min() < 0:
        fault = f"must contain only positive indices or 0, not {pairs.min()}"
    elif pairs.max() >= size:
        fault = f"entries must be less than number of nodes, {size}"
    elif any(len(set(column)) < len(pairs) for column in pairs.T):
        fault = "column entries must be unique"
    elif (pairs != given).any():
        fault = "must hold whole numbers"
    else:
        return pairs
    raise ValueError(f"`{name}` {fault}")


def _draw_seed(rng: Any) -> int:
    """Draws a seed. As in SciPy, a generator advances, so that repeated calls differ."""
    if rng is None or rng is np.random:
        return int(np.random.randint(2**31))
    if isinstance(rng, np.random.RandomState):
        return int(rng.randint(2**31))
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except TypeError as error:
        raise ValueError(f"rng: {error}") from None


def _relaxation(
    options: Mapping[str, Any], size: int, rng: "np.random.Generator"
) -> dict[str, Any]:
    maxiter, tol = operator.index(options.get("maxiter", 30)), options.get("tol", 0.03)
    if maxiter <= 0:
        raise ValueError(f"'maxiter' must be a positive integer, not {maxiter}")
    if not (isinstance(tol, int | float | np.number) and tol > 0):
        raise ValueError(f"'tol' must be a positive float, not {tol!r}")
    initial = options.get("P0", "barycenter")
    if not isinstance(initial, str):
        initial = np.atleast_2d(as_finite(initial, "P0")).astype(float)
        if initial.shape != (size, size):
            raise ValueError(f"`P0` matrix must have shape m' x m', where m'=n-m is {size}")
        if (initial < 0).any() or not np.allclose([initial.sum(0), initial.sum(1)], 1):
            raise ValueError("`P0` matrix must be doubly stochastic")
    elif initial not in ("barycenter", "randomized"):
        raise ValueError(f"Invalid 'P0' parameter {initial!r}: give barycenter or randomized")
    elif initial == "randomized" and size > 0:
        initial = rng.random((size, size))
        for axis in [0, 1] * 20:  # Sinkhorn's balancing.
            initial /= initial.sum(axis, keepdims=True)
        initial = (initial + 1 / size) / 2
    else:
        initial = None
    stack = None if initial is None else np.ascontiguousarray(initial)[None]
    return {"maxiter": min(maxiter, 2**31 - 1), "tol": tol, "P0": stack}


def _completed(guess: Array, fixed: Array, size: int, rng: "np.random.Generator") -> list[int]:
    """A permutation with the fixed pairs, and with the guessed ones that do not clash with them."""
    columns = np.full(size, -1)
    columns[guess[:, 0]] = guess[:, 1]
    columns[np.isin(columns, fixed[:, 1])] = -1
    columns[fixed[:, 0]] = fixed[:, 1]
    columns[columns < 0] = rng.permutation(np.setdiff1d(np.arange(size), columns))
    return [int(column) for column in columns]


def quadratic_assignment(
    A: Any, B: Any, method: str = "faq", options: Mapping[str, Any] | None = None
) -> OptimizeResult:
    """Finds the permutation p for which sum(A * B[p][:, p]) is least, as SciPy's function does.

    Every method ends in qapx's searches, which go on until more of them is unlikely to help.

    Parameters
    ----------
    A, B
        Square matrices of one size.
    method
        "faq" starts them from the Frank-Wolfe relaxation, and "2opt" from `partial_guess`. Any
        `algorithm` of `solve` is allowed too.
    options
        SciPy's `maximize`, `partial_match` and `rng`; for "faq" `P0`, `shuffle_input`, `maxiter`
        and `tol`; otherwise `partial_guess`. Also `time_limit`, `iterations`, `callback`,
        `effort`, `searches`, `threads`, `devices` and `comm`, as in `solve`.
    """
    given = options or {}
    if not isinstance(given, Mapping):
        raise ValueError(f"options must be a dict, not {given!r}")
    method = one_of(str(method).lower(), "method", ["faq", "2opt", *_OWN_METHODS])
    unknown = (
        given.keys() - _COMMON_OPTIONS - (_FAQ_OPTIONS if method == "faq" else {"partial_guess"})
    )
    if unknown:
        category = getattr(sys.modules.get("scipy.optimize"), "OptimizeWarning", UserWarning)
        warnings.warn(
            f"Unknown solver options: {', '.join(sorted(unknown))}", category, stacklevel=2
        )

    def prepare() -> tuple[dict[str, Any], bool]:
        a, b = _as_matrix(A, "A"), _as_matrix(B, "B")
        if a.shape != b.shape:
            raise ValueError(
                f"`A` and `B` matrices must be of equal size, not {len(a)} and {len(b)}"
            )
        fixed = _as_pairs(given, "partial_match", "seeds", len(a))
        # SciPy's default method draws no random numbers, so a script may count on one answer.
        draws = method != "faq" or given.get("rng") is not None or given.get("shuffle_input")
        seed = _draw_seed(given.get("rng")) if draws or str(given.get("P0")) == "randomized" else 0
        # So that the answer does not depend on the number of cores either.
        fills = given.get("time_limit") is not None or _core.backend != "Serial"
        usual_searches = None if fills else 4
        arguments = {
            "flow": a[None],
            "distance": b[None],
            "fix": [(int(i), int(j)) for i, j in fixed],
            "maximize": bool(given.get("maximize", False)),
            "seed": seed,
            "algorithm": method if method in _OWN_METHODS else "auto",
            "time_limit": given.get("time_limit"),
            "iterations": as_count(given.get("iterations"), "iterations"),
            "effort": given.get("effort", np.clip((30 / max(len(a), 1)) ** 2, 1 / 8, 1)),
            "searches": as_count(given.get("searches", usual_searches), "searches"),
            **resources(given.get("threads"), given.get("devices")),
        }
        rng = np.random.default_rng(seed)
        if method == "faq":
            arguments |= _relaxation(given, len(a) - len(fixed), rng)
        elif len(guess := _as_pairs(given, "partial_guess", "entries", len(a))):
            arguments["start"] = _completed(guess, fixed, len(a), rng)
        return arguments, len(fixed) < len(a)

    progress = _calls.watcher(given.get("callback"), Progress)

    def search(arguments: dict[str, Any], comm: int | None, poll: _calls.Poll) -> dict[str, Any]:
        if arguments["flow"].size == 0:
            return {"permutation": np.empty(0, np.int64), "cost": 0.0, "warnings": []}
        return _core.solve(progress, arguments, comm, poll)

    found, searched = _calls.run(search, prepare, given.get("comm"))
    for text in found["warnings"]:
        warnings.warn(text, stacklevel=2)
    return OptimizeResult(
        col_ind=found["permutation"],
        fun=np.array(found["cost"])[()],
        nit=found["iterations"] if searched else 0,
    )
