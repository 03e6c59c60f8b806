"""Projects a graph job's time on many GPUs from the costs measured on one.

The graph is R-MAT, and grows with the GPUs so that each keeps as many arcs as the measured one had.
"""

import math
from dataclasses import dataclass

NODE_GPUS = 8
LINK_BYTES_A_SECOND = 200e9  # Between the GPUs of a node.
NETWORK_BYTES_A_SECOND = 25e9  # For each GPU.
HOP_SECONDS = 5e-6  # For each doubling of the parts in a collective.
MESSAGE_SECONDS = 1e-6
COLLECTIVES_A_ROUND = 3


def vertices_seen(scale: int, share: float) -> float:
    """The expected number of vertices that have an arc in a random `share` of all arcs.

    An edge's end has each bit of its id set with chance 0.24, so the ids with k bits set have
    one expected degree.
    """
    ends = 32 << scale
    return sum(
        -math.comb(scale, k) * math.expm1(-share * ends * 0.24**k * 0.76 ** (scale - k))
        for k in range(scale + 1)
    )


def ghosts_by_rows(scale: int, parts: int) -> float:
    """The values that a part receives, if it owns whole rows."""
    return vertices_seen(scale, 1 / parts) * (parts - 1) / parts


def ghosts_by_blocks(scale: int, parts: int) -> float:
    """The values that a part receives under a 2D cut: its columns' values and its rows' sums."""
    side = math.sqrt(parts)
    return 2 * vertices_seen(scale, 1 / side) / side * (side - 1) / side


@dataclass(frozen=True)
class Costs:
    """The measured costs of one iteration or search on a graph of `scale`."""

    scale: int
    seconds: float  # The time of the job as one part.
    ghost_seconds: float  # The time that each ghost adds.
    ghost_bytes: float
    rounds: float

    def on(self, gpus: int, by_blocks: bool = False) -> float:
        """The seconds on so many GPUs, a power of 2. Nothing is taken to overlap."""
        doublings = gpus.bit_length() - 1
        ghosts = (ghosts_by_blocks if by_blocks else ghosts_by_rows)(self.scale + doublings, gpus)
        on_node = min(1.0, (NODE_GPUS - 1) / (gpus - 1))
        seconds_a_byte = on_node / LINK_BYTES_A_SECOND + (1 - on_node) / NETWORK_BYTES_A_SECOND
        messages = 2 * math.sqrt(gpus) if by_blocks else gpus
        latency = COLLECTIVES_A_ROUND * doublings * HOP_SECONDS + messages * MESSAGE_SECONDS
        each_ghost = self.ghost_seconds + self.ghost_bytes * seconds_a_byte
        return self.seconds + ghosts * each_ghost + self.rounds * latency
