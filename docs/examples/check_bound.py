#!/usr/bin/env python3
"""Checks `qapx bound --certificate FILE` with NumPy alone: check_bound.py FILE [INSTANCE.dat]

It derives a bound anew from the file's prices, multipliers and dual matrix. Any values of those
give a true bound, so they need no trust. With an instance, it also checks that the file is about
that one.
"""

import gzip
import itertools
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def off_diagonal(matrix: Array) -> Array:
    return matrix[~np.eye(len(matrix), dtype=bool)].reshape(len(matrix), max(0, len(matrix) - 1))


def gilmore_lawler(flow: Array, distance: Array) -> tuple[Array, float]:
    """Each method gives the costs of a linear assignment problem, and a term to add to it."""
    return np.sort(off_diagonal(flow)) @ np.sort(off_diagonal(distance))[:, ::-1].T, 0.0


def projection(flow: Array, distance: Array) -> tuple[Array, float]:
    n = len(flow)
    basis = np.linalg.svd(np.ones((1, n)))[2][1:]
    f, d = (basis @ matrix @ basis.T / 2 for matrix in (flow, distance))
    rest = np.linalg.eigvalsh(f + f.T) @ np.linalg.eigvalsh(d + d.T)[::-1]
    rest -= np.linalg.svd(f - f.T)[1] @ np.linalg.svd(d - d.T)[1]
    f, d = flow - flow.mean(), distance - distance.mean()
    costs = n * (np.outer(f.mean(1), d.mean(1)) + np.outer(f.mean(0), d.mean(0)))
    return costs, rest + n * n * flow.mean() * distance.mean()


def dnn(flow: Array, distance: Array, unit: float, witness: list[Array]) -> tuple[Array, float]:
    n = len(flow)
    regions, multipliers, prices, dual = witness
    triples = np.array(sorted(itertools.combinations(range(n), 3), key=lambda t: t[::-1]))
    weights = np.maximum(0, unit * multipliers.astype(float)).reshape(len(triples), -1, 4)
    # The triangle inequalities charge two facilities for each region's border between them.
    tolls, rebates = np.zeros((n, n, weights.shape[1])), np.zeros((n, n))
    for side, ends in enumerate([(0, 1), (0, 2), (1, 2)]):
        for i, k in triples[:, ends].T, triples[:, ends[::-1]].T:
            toll = weights[..., 3] + 2 * weights[..., side] - weights[..., :3].sum(2)
            np.add.at(tolls, (i, k), toll)
            np.add.at(rebates, (i, k), 2 / 3 * weights[..., 3].sum(1))
    borders = (regions[:, None] ^ regions)[..., None] >> np.arange(weights.shape[1]) & 1

    z, costs = unit * dual.astype(float).reshape(n, n, n, n), np.empty((n, n))
    for i, a in np.ndindex(n, n):
        row = (np.outer(flow[i], distance[a]) + np.outer(flow[:, i], distance[:, a])) / 2
        row += z[i, a] + tolls[i] @ borders[a].T - rebates[i, :, None]
        own = np.delete(prices.reshape(n, n, n)[i, a], i)
        others = np.delete(np.delete(row, i, 0), a, 1)
        costs[i, a] = row[i, a] + own.sum() + (others - own[:, None]).min(0).sum()

    # The dual was added above. On the span of all permutations its eigenvalues limit that gain.
    for rows, columns in (0, 1), (2, 3):
        whole = z.mean((rows, columns), keepdims=True)
        z -= z.mean(rows, keepdims=True) + z.mean(columns, keepdims=True) - 2 * whole
    z = z.reshape(n * n, n * n)
    return costs, -n * max(0.0, np.linalg.eigvalsh(z + z.T)[-1] / 2)


def cost_step(flow: Array, distance: Array, linear: Array) -> int:
    """Any two costs differ by a multiple of it."""
    if np.array_equal(distance, distance.T):
        flow = flow + flow.T
    elif np.array_equal(flow, flow.T):
        distance = distance + distance.T
    varying = linear - linear[:1] - linear[:, :1] + linear[:1, :1]
    return math.gcd(math.gcd(*flow.flat) * math.gcd(*distance.flat), *varying.flat) or 1


def is_about(path: str, matrices: list[Array], transposed: bool) -> bool:
    words = Path(path).read_text().split()
    n = int(words[0])
    given = np.array(words[-2 * n * n :], np.int64).reshape(2, n, n)[:: -1 if transposed else 1]
    folded = [*(given * (1 - np.eye(n, dtype=int))), np.outer(*given.diagonal(0, 1, 2))]
    return all(map(np.array_equal, folded, matrices))


def check(path: str, instance: str | None = None) -> str:
    with (gzip.open if Path(path).suffix == ".gz" else open)(path, "rb") as file:
        header, name, scaling, *arrays = (np.load(file) for _ in range(11))
    version, n, transposed, constant, claimed = header.tolist()
    numerator, denominator, error, unit = scaling.tolist()
    if version != 1:
        sys.exit(f"{path} has the version {version}; use the check_bound.py of its release")
    whole = [matrix.reshape(n, n) for matrix in arrays[:3]]
    flow, distance, linear = (matrix.astype(float) for matrix in whole)
    if flow.diagonal().any() or distance.diagonal().any():
        sys.exit(f"{path} is WRONG: its diagonals are not zero")
    plain = (constant, numerator, denominator, error) == (0, 1, 1, 0)
    if instance is not None and not (plain and is_about(instance, whole, transposed)):
        sys.exit(f"{path} is not about {instance}")

    method, prices = name.tobytes().decode(), arrays[3].reshape(n)
    scale = np.linalg.norm(flow) * np.linalg.norm(distance) + abs(linear).sum()
    # The rounding of much larger values could pass for a bound.
    witness = prices, arrays[6], *(unit * arrays[k].astype(float) for k in (5, 7))
    if not all((abs(values) <= 1e3 * scale).all() for values in witness):
        sys.exit(f"{path} is WRONG: its values are out of all proportion to its costs")
    if method == "dnn":
        costs, rest = dnn(flow, distance, unit, arrays[4:])
    else:
        costs, rest = (projection if method == "projection" else gilmore_lawler)(flow, distance)
    least = rest + prices.sum() + (costs + linear - prices).min(1, initial=np.inf).sum()
    identity = int((whole[0] * whole[1]).sum() + whole[2].trace())
    step = cost_step(*whole)
    # The claim holds if the next lower cost that the steps allow lies below the bound.
    below = claimed - constant - 1 - (claimed - constant - 1 - identity) % step
    if not below < least + 1e-12 * scale:
        sys.exit(f"{path} is WRONG: it claims {claimed}, but supports {constant + least:.17g}")
    side = "upper" if numerator < 0 else "lower"
    return f"{side} bound {claimed * numerator / denominator - error:.15g} verified ({method})"


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    try:
        print(check(*sys.argv[1:]))
    except (OSError, EOFError, ValueError) as cause:
        sys.exit(f"{sys.argv[1]} cannot be checked: {cause}")
