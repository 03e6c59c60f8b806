"""What the tests of `qapx sst` share."""

import sys

import numpy as np
from harness import ROOT, run_json

sys.path.append(str(ROOT / "jobs"))
from sst_reference import lapack_scores, read_scores  # noqa: E402, F401
from sst_series import NOISES, ONSET, changed_series  # noqa: E402, F401


def noisy_wave(rows, seed=1):
    return np.sin(np.arange(rows) / 2) + 0.1 * np.random.default_rng(seed).normal(size=rows)


def table(columns, header=None, separator=","):
    lines = [header] if header else []
    return "".join(
        separator.join(map(str, r)) + "\n" for r in [*lines, *zip(*columns, strict=True)]
    )


def score(folder, text, *flags, **kwargs):
    """The result, and the scores, for a file that holds `text`. They stay in folder/z.csv."""
    (folder / "x.csv").write_text(text)
    result = run_json("sst", folder / "x.csv", "-o", folder / "z.csv", *flags, **kwargs)
    return result, read_scores(folder / "z.csv")
