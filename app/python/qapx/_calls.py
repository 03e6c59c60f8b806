"""How a call into the library meets signals, threads, ranks and the interpreter's end."""

import atexit
import os
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
Arguments = dict[str, Any]
Poll = Callable[[], bool]
Native = Callable[[Arguments, int | None, Poll], dict[str, Any]]

# With this many values or more, the library may take a while before it first checks for a stop.
_LARGE = 200_000

_SHARED_FAULTS = KeyboardInterrupt, SystemExit, ValueError, TypeError, MemoryError
"""Other ranks get any other exception of one rank as a RuntimeError."""

_exiting = threading.Event()
_running: set[object] = set()


@atexit.register
def _wait_for_calls() -> None:
    """Waits at exit, since no daemon thread may be in the library while that is torn down."""
    _exiting.set()
    while _running:
        time.sleep(0.01)


os.register_at_fork(after_in_child=_running.clear)


def _call(native: Native, arguments: Arguments, comm: int | None, poll: Poll) -> dict[str, Any]:
    lasts = threading.current_thread() is threading.main_thread()

    def abandoned() -> bool:
        return not lasts and _exiting.is_set()

    _running.add(abandoned)
    try:
        if not abandoned():
            result = native(arguments, comm, lambda: abandoned() or poll())
    finally:
        _running.discard(abandoned)
    if abandoned():
        raise SystemExit
    return result


def _call_aside(native: Native, arguments: Arguments) -> dict[str, Any]:
    """Calls on another thread, so that Ctrl-C returns at once while the library is stopping."""
    outcome: list[dict[str, Any] | BaseException] = []
    left = threading.Event()

    def work() -> None:
        try:
            outcome.append(_call(native, arguments, None, left.is_set))
        except BaseException as error:
            outcome.append(error)

    worker = threading.Thread(target=work, name="qapx", daemon=True)
    try:
        worker.start()
        while not outcome:
            worker.join(0.1)  # A signal that another thread took does not end the wait.
    finally:
        left.set()
    if isinstance(ending := outcome.pop(), BaseException):
        raise ending
    return ending


def _agree(comm: Any, step: Callable[[], T]) -> T:
    """Rank 0's result of `step` on all ranks, or an exception on all if any rank had one."""
    try:
        value = step()
    except BaseException as error:
        kind = next((known for known in _SHARED_FAULTS if isinstance(error, known)), RuntimeError)
        comm.allgather((kind, str(error)))
        raise
    for failure in comm.allgather(None):
        if failure is not None:
            raise failure[0](failure[1])
    shared: T = comm.bcast(value if comm.rank == 0 else None)
    return shared


def run(
    native: Native, prepare: Callable[[], tuple[Arguments, T]], comm: Any
) -> tuple[dict[str, Any], T]:
    """Calls `native` with `prepare`'s first value. Returns the result and its second value."""
    if comm is None:
        arguments, rest = prepare()
        size = max(getattr(value, "size", 0) for value in arguments.values())
        if size + arguments.get("vertices", 0) >= _LARGE:
            return _call_aside(native, arguments), rest
        return _call(native, arguments, None, bool), rest

    if not hasattr(comm, "py2f") or not hasattr(comm, "Is_inter") or not comm or comm.Is_inter():
        raise ValueError(f"comm must be an intracommunicator of mpi4py, not {comm!r}")
    prepared = _agree(comm, lambda: prepare() if comm.rank == 0 else None)
    assert prepared is not None
    arguments, rest = prepared
    return _agree(comm, lambda: _call(native, arguments, comm.py2f(), bool)), rest


def watcher(
    callback: Callable[[T], object] | None, news: Callable[..., T]
) -> Callable[..., bool] | None:
    """Wraps a user's callback, which stops the job by returning true or raising StopIteration."""
    if callback is None:
        return None
    if not callable(callback):
        raise ValueError(f"callback must be a function, not {callback!r}")

    def watch(*values: object) -> bool:
        try:
            return bool(callback(news(*values)))
        except StopIteration:
            return True

    return watch
