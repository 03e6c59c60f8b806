from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

_Poll = Callable[[], bool]
_Progress = Callable[..., bool] | None

version: str
backend: str
most_locations: int
most_sparse_locations: int

def solve(
    progress: _Progress, arguments: dict[str, Any], comm: int | None, poll: _Poll, /
) -> dict[str, Any]: ...
def solve_sparse(
    progress: _Progress, arguments: dict[str, Any], comm: int | None, poll: _Poll, /
) -> dict[str, Any]: ...
def match(
    progress: _Progress, arguments: dict[str, Any], comm: int | None, poll: _Poll, /
) -> dict[str, Any]: ...
def solve_batch(arguments: dict[str, Any], comm: int | None, poll: _Poll, /) -> dict[str, Any]: ...
def graph(
    progress: _Progress, arguments: dict[str, Any], comm: int | None, poll: _Poll, /
) -> dict[str, Any]: ...
def sst(arguments: dict[str, Any], comm: int | None, poll: _Poll, /) -> dict[str, Any]: ...
def is_portfolio_checkpoint(path: str, /) -> bool: ...
def read_instance(source: str, /) -> tuple[NDArray[Any], NDArray[Any]]: ...
def read_log(path: str, /) -> list[dict[str, Any]]: ...
