#!/usr/bin/env python3
"""Times proofs or root bounds of public instances, and prints a Markdown table.

It fails if a bound passes the instance's known cost, or if a proof ends at another cost. The name
"all" stands for every instance in DATA/qaplib and DATA/qap-more.
"""

import argparse
import csv
import shlex
import sys
from pathlib import Path

from harness import QapxError, Result, figure, markdown_table, run_qapx


def proof_cells(result: Result) -> list[str]:
    proof = result["proof"]
    if result["proven_optimal"] and result["cost"] != (result["best_known"] or result["cost"]):
        raise QapxError(f"{result['instance']}: proved at {result['cost']}")
    estimate = f"{proof['device_hours']:.2g} h{'' if proof['sampled'] else ' or more'}"
    return [
        *(f"{count:,}" for count in (result["nodes"], proof["dnn_nodes"], proof["dnn_iterations"])),
        "proved" if result["proven_optimal"] else estimate,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("data", type=Path, help="holds qaplib/ and qap-more/")
    parser.add_argument("what", choices=["exact", "bound"])
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--time-limit", type=float, default=480)
    parser.add_argument("--launcher", default="", help="such as 'mpirun -n 8'")
    parser.add_argument("--flags", default="", help="for qapx, such as --flags='--threads 1'")
    options = parser.parse_args()
    files = {path.name.split(".")[0]: path for path in sorted(options.data.glob("qap*/*.dat*"))}
    if unknown := set(options.names) - {"all", *files}:
        parser.error(f"{options.data} has no {', '.join(sorted(unknown))}")
    with open(options.data / "qap-more" / "lower-bounds.tsv") as table:
        published = {
            row["name"]: f"{int(row['lower_bound']):,}"
            for row in csv.DictReader(table, delimiter="\t")
        }

    exact = options.what == "exact"
    own = ["Nodes", "DNN nodes", "Iterations", "Whole proof"]
    if not exact:
        own = ["Published", "Method", "Iterations"]
    print(markdown_table(["Instance", "Best known", "Bound", *own, "s"], []), end="")
    for name in files if options.names == ["all"] else options.names:
        result = run_qapx(
            options.qapx,
            *(["solve", "--exact", "--seed", 1] if exact else ["bound"]),
            *[files[name], "--time-limit", options.time_limit, *shlex.split(options.flags)],
            launcher=shlex.split(options.launcher),
        )
        known, bound = result["best_known"], result["lower_bound"]
        if known is not None and bound > known:
            raise QapxError(f"{name}: the bound {bound} passes the known cost {known}")
        cells = [published.get(name, "-"), result.get("method"), result.get("iterations")]
        row = [name, "-" if known is None else f"{known:,}", f"{bound:,}"]
        row += [*map(str, proof_cells(result) if exact else cells), figure(result["seconds"])]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (QapxError, OSError) as error:
        sys.exit(f"benchmark_proofs.py: {error}")
