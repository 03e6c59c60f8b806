"""What a layout planner adds to a QAP, from the forms that Python holds it."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Array, Names, as_count, as_finite, is_series
from ._instance import as_square

Ranges = Iterable[tuple[Any, Any, float]]


def _amounts(given: Any, names: Names, use: str, usual: float | None = None) -> list[float] | None:
    """An amount for each name, from a number, a sequence or a mapping. `usual` fills its gaps."""
    if given is None:
        return None
    if isinstance(given, numbers.Real):
        given = [given] * names.count
    elif isinstance(given, Mapping) or is_series(given):
        known = {names.position(member, use): amount for member, amount in given.items()}
        if usual is None and len(known) < names.count:
            missing = next(names[k] for k in range(names.count) if k not in known)
            raise ValueError(f"{use} lacks the {names.kind} {missing!r}")
        given = [known.get(k, usual) for k in range(names.count)]
    amounts = as_finite(given, use)
    if amounts.shape != (names.count,):
        raise ValueError(f"{use} needs a number for each {names.kind}: {names.count}")
    return [float(amount) for amount in amounts]


def _aligned(value: Any, names: Names, use: str, complete: bool) -> Array:
    """A further matrix, in the order of the first. Labelled flows may leave some facilities out."""
    matrix, own = as_square(value, use, names.kind, complete)
    if own.count != names.count and (complete or own.labels is None):
        raise ValueError(f"{use} has the size {own.count}, where the first has {names.count}")
    if own.labels is None:
        return matrix
    order = [names.position(label, use) for label in own.labels]
    whole = np.zeros((names.count,) * 2, matrix.dtype)
    whole[np.ix_(order, order)] = matrix
    return whole


@dataclass(frozen=True)
class Constraints:
    """The keywords of `solve` with these names."""

    capacity: Any
    size: Any
    sharing: bool
    allow: Mapping[Any, Iterable[Any]] | None
    within: Ranges | None
    beyond: Ranges | None
    max_moves: int | None
    move_cost: Any
    also: Sequence[tuple[Any, Any]] | None
    weights: Sequence[float] | None

    def are_given(self) -> bool:
        return any(value is not None for key, value in vars(self).items() if key != "sharing")

    def bans(self, facilities: Names, locations: Names) -> list[tuple[int, int]]:
        pairs = []
        for facility, places in ({} if self.allow is None else self.allow).items():
            listed = [places] if places in locations or isinstance(places, str) else places
            allowed = {locations.position(place, "allow") for place in listed}
            position = facilities.position(facility, "allow")
            pairs += [(position, k) for k in range(locations.count) if k not in allowed]
        return pairs

    def _separations(self, facilities: Names) -> list[tuple[int, int, float, float]]:
        ranges = []
        for use, given in ("within", self.within), ("beyond", self.beyond):
            for first, second, far in () if given is None else given:
                ends = facilities.position(first, use), facilities.position(second, use)
                least, most = (-math.inf, far) if use == "within" else (far, math.inf)
                ranges.append((*ends, float(least), float(most)))
        return ranges

    def arguments(
        self, base: dict[str, Any], facilities: Names, locations: Names
    ) -> dict[str, Any]:
        """`base` holds the first flows and distances, which a None in `also` stands for."""
        also = list(self.also or ())
        weights = (
            [1.0] * (len(also) + 1) if self.weights is None else list(map(float, self.weights))
        )
        if len(weights) != len(also) + 1:
            raise ValueError(f"weights needs a number for each of the {len(also) + 1} pairs")
        terms = [
            (
                base["flow"] if flow is None else _aligned(flow, facilities, "also", False)[None],
                base["distance"] if far is None else _aligned(far, locations, "also", True)[None],
                weight,
            )
            for (flow, far), weight in zip(also, weights[1:], strict=True)
        ]
        return {
            "constrained": True,
            "capacities": _amounts(self.capacity, locations, "capacity"),
            "sizes": _amounts(self.size, facilities, "size"),
            "sharing": bool(self.sharing),
            "separations": self._separations(facilities),
            "max_moves": as_count(self.max_moves, "max_moves", 0),
            "move_costs": _amounts(self.move_cost, facilities, "move_cost", 0),
            "weight": weights[0],
            "terms": terms,
            "facility_names": [repr(facilities[k]) for k in range(facilities.count)],
            "location_names": [repr(locations[k]) for k in range(locations.count)],
        }
