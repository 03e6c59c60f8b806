"""Random problems, and their answers by definition."""

import itertools
import subprocess
import sys
import textwrap

import numpy as np


def random_problem(n, seed, locations=None, reals=False):
    rng = np.random.default_rng(seed)
    sizes = (n, n), (locations or n,) * 2
    return [rng.normal(size=size) if reals else rng.integers(-5, 40, size) for size in sizes]


def cost_of(flow, distance, permutation, linear=None):
    p = np.asarray(permutation)
    total = (flow * distance[np.ix_(p, p)]).sum()
    return total if linear is None else total + linear[np.arange(len(p)), p].sum()


def all_costs(flow, distance, linear=None):
    placements = itertools.permutations(range(len(distance)), len(flow))
    return {p: cost_of(flow, distance, p, linear) for p in placements}


def script(text, *launcher):
    """The command line of a fresh interpreter that has imported qapx and NumPy."""
    return [*launcher, sys.executable, "-c", "import numpy as np, qapx\n" + textwrap.dedent(text)]


def output_of(words, **kwargs):
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False, **kwargs)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
