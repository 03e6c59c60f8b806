"""Quadratic assignment, graphs, traffic assignment and change detection on CPUs, GPUs and MPI.

>>> import qapx
>>> qapx.solve(*qapx.read_instance("tai12a")).cost
224416

Indices count from 0, and bad input is a ValueError. Each call that computes also takes:

threads
    Of a QAP search on a CPU. By default OMP_NUM_THREADS, or else all that the process may use.
devices
    The GPUs to use, in a GPU build.
comm
    An mpi4py communicator, all of whose ranks make the call. The arguments of rank 0 count, and
    every rank gets the result. Without one, MPI is never started.
"""

from . import _core, graph
from ._assign import Convergence, Equilibrium, Skims, UserClass, assign
from ._batch import BatchResult, solve_batch
from ._bound import Bound, BoundProgress, bound
from ._files import read_instance, read_log
from ._match import Matching, match
from ._scipy import OptimizeResult, quadratic_assignment
from ._solve import Alternative, Progress, Result, solve
from ._sst import Alarm, SstResult, sst

__version__: str = _core.version
backend: str = _core.backend
"""Kokkos's execution space in this build, such as "Serial" or "Cuda"."""

__all__ = [
    "Alarm",
    "Alternative",
    "BatchResult",
    "Bound",
    "BoundProgress",
    "Convergence",
    "Equilibrium",
    "Matching",
    "OptimizeResult",
    "Progress",
    "Result",
    "Skims",
    "SstResult",
    "UserClass",
    "assign",
    "backend",
    "bound",
    "graph",
    "match",
    "quadratic_assignment",
    "read_instance",
    "read_log",
    "solve",
    "solve_batch",
    "sst",
]
