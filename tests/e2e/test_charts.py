"""From-to charts, corridors and workbooks, as planners bring them."""

import itertools

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from harness import error_of, run, run_json

FLOW = np.array(
    [[0, 9, 1, 0, 0], [2, 0, 2, 4, 0], [0, 0, 0, 7, 3], [5, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
)
FAR = np.array(
    [[0, 4, 5, 6, 9], [4, 0, 3, 8, 7], [5, 3, 0, 2, 11], [6, 8, 2, 0, 1], [9, 7, 11, 1, 0]]
)
NAMES = ["Saw", "Paint shop", "3D", "Oven", "Dock"]


def least_cost(flow, far):
    orders = itertools.permutations(range(len(far)), len(flow))
    return min((flow * far[np.ix_(p, p)]).sum() for p in orders)


def chart(values, blank=lambda i, j, value: None, labels=None, corner="", separator=","):
    """`blank` gives what stands in a cell in the place of its value, if anything does."""
    rows = [
        [
            str(value) if (other := blank(i, j, value)) is None else other
            for j, value in enumerate(row)
        ]
        for i, row in enumerate(values)
    ]
    if labels:
        rows = [[corner, *labels], *([name, *row] for name, row in zip(labels, rows, strict=True))]
    return "".join(separator.join(row) + "\n" for row in rows)


def zeros_blank(i, j, value):
    return None if value else ""


def diagonal(mark):
    return lambda i, j, value: mark if i == j else None


def solve(folder, flow, far, *flags, **kwargs):
    (folder / "flow.csv").write_text(flow)
    (folder / "far.csv").write_text(far)
    words = ["--flow", "flow.csv", "--distance", "far.csv", *flags]
    return run(*words, cwd=folder, **kwargs)


ROOMS = ["101", "102", "205", "206", "301"]
FLOWS = {
    "blank zeros": chart(FLOW, zeros_blank, NAMES),
    "blank zeros under a title": "Tons a week,2026\n\n"
    + chart(FLOW, zeros_blank, NAMES, "From/To"),
    "blank zeros without labels": chart(FLOW, zeros_blank),
    "blank zeros under a header": ",".join(NAMES) + "\n" + chart(FLOW, zeros_blank),
    "dashes for zeros": chart(
        FLOW, lambda i, j, value: None if value else "–", NAMES, separator=";"
    ),
    "dashed diagonal": chart(FLOW, diagonal("-"), separator=" "),
    "crossed diagonal": chart(FLOW, diagonal("x")),
    "numbers as labels": chart(FLOW, zeros_blank, ROOMS),
    "pandas": pd.DataFrame(FLOW).to_csv(index=False),
    "pandas without its zeros": pd.DataFrame(FLOW).replace(0, np.nan).to_csv(index=False),
    "a remark below": chart(FLOW, zeros_blank, NAMES) + "Source: stores,,,,,\n",
    "captions above and beside": ",,To\n,"
    + chart(FLOW, zeros_blank, NAMES).replace("\n", "\n,", 5).replace(",Saw,,", "From,Saw,,"),
    "below and beside a title": "Tons\n\n,"
    + chart(FLOW, zeros_blank, ROOMS).replace("\n", "\n,", 5),
    "a column of names": pd.DataFrame(FLOW, NAMES, NAMES).reset_index(names="name").to_csv(),
    "pandas with its index": pd.DataFrame(FLOW, columns=NAMES).to_csv(),
    "pandas with blanks": pd.DataFrame(FLOW).replace(0, np.nan).to_csv(),
    "R": '"",'
    + ",".join(f'"V{k}"' for k in range(1, 6))
    + "\n"
    + "".join(f'"{k + 1}",{line}\n' for k, line in enumerate(chart(FLOW).split())),
    "R's names": chart(FLOW, diagonal("NA"), NAMES).replace("Paint shop,3D", "Paint.shop,X3D"),
    "R's table": "V1 V2 V3 V4 V5\n"
    + "".join(f"{k + 1} {' '.join(map(str, row))}\n" for k, row in enumerate(FLOW)),
}


@pytest.mark.parametrize("form", FLOWS)
def test_flows_as_people_write_them(tmp_path, form):
    done = solve(tmp_path, FLOWS[form], chart(FAR))
    assert f"cost {least_cost(FLOW, FAR)} (optimal)" in done.stdout
    assert "warning" not in done.stderr


@pytest.mark.parametrize("labels", [None, NAMES])
@pytest.mark.parametrize("form", ["upper", "lower", "stairs"])
def test_a_blank_half_is_mirrored_with_a_note(tmp_path, labels, form):
    def half(values):
        text = chart(
            values, lambda i, j, _: "" if (j <= i if form == "upper" else j > i) else None, labels
        )
        return (
            "".join(line.rstrip(",") + "\n" for line in text.splitlines())
            if form == "stairs"
            else text
        )

    done = solve(tmp_path, half(FLOW + FLOW.T), half(FAR))
    assert f"cost {least_cost(FLOW + FLOW.T, FAR)} (optimal)" in done.stdout
    assert done.stderr.count("mirror") == 2


def test_a_half_of_zeros_is_mirrored_only_when_asked(tmp_path):
    tables = chart(FLOW), chart(np.triu(FAR))
    done = solve(tmp_path, *tables)
    assert f"cost {least_cost(FLOW, np.triu(FAR))} " in done.stdout
    assert any("warning" in line and "--mirror" in line for line in done.stderr.splitlines())
    assert f"cost {least_cost(FLOW, FAR)} " in solve(tmp_path, *tables, "--mirror").stdout
    both_ways = solve(tmp_path, chart(np.triu(FLOW + FLOW.T)), chart(FAR), "--mirror")
    assert f"cost {least_cost(FLOW + FLOW.T, FAR)} " in both_ways.stdout


def test_blanks_that_mean_nothing_are_refused(tmp_path):
    gap = chart(FAR, lambda i, j, _: "" if {i, j} == {1, 3} else None, NAMES)
    done = solve(tmp_path, chart(FLOW), gap, expect=2)
    assert "far.csv:3: the distance between 'Paint shop' and 'Oven' is blank" in done.stderr
    never = chart(FLOW, lambda i, j, _: "x" if (i, j) == (2, 0) else None, NAMES)
    assert "flow.csv:4: column 2: 'x'" in solve(tmp_path, never, chart(FAR), expect=2).stderr


def test_totals_are_known_by_their_sums(tmp_path):
    table = pd.DataFrame(FLOW, NAMES, NAMES)
    table["Σ"] = table.sum(axis=1)
    table.loc["Σ"] = table.sum()
    assert "flow.csv:7: remove" in solve(tmp_path, table.to_csv(), chart(FAR), expect=2).stderr


@pytest.mark.parametrize("space", [" ", '" "'])
def test_a_space_is_a_label(tmp_path, space):
    keys = ["e", "t", "a", "o", space]
    solve(tmp_path, chart(FLOW.T, labels=keys), chart(FAR), "--fix", " =2", "-o", "keys.csv")
    result = run_json(
        "eval", "--flow", "flow.csv", "--distance", "far.csv", "keys.csv", cwd=tmp_path
    )
    assert result["assignment"][" "] == "2"


def test_pairs_listed_one_way_are_mirrored(tmp_path):
    pairs = [f"r{i},r{j},{FAR[i, j]},tiled\n" for i, j in itertools.combinations(range(5), 2)]
    done = solve(tmp_path, chart(FLOW), "from,to,metres,floor\n" + "".join(pairs))
    assert f"cost {least_cost(FLOW, FAR)} " in done.stdout
    assert "amount 'metres'; left out: 'floor'" in done.stderr


@pytest.mark.parametrize("one_way", [False, True])
def test_corridors_give_shortest_paths(tmp_path, one_way):
    ring = ["a", "hall", "b", "c", "stairs", "d", "e"]
    graph = nx.DiGraph() if one_way else nx.Graph()
    for k, (start, end) in enumerate([*itertools.pairwise([*ring, "a"]), ("hall", "stairs")]):
        graph.add_edge(start, end, weight=(3 + 7 * k % 5) / 10)
    lines = [f"{start},{end},{length}\n" for start, end, length in graph.edges(data="weight")]
    (tmp_path / "ways.csv").write_text("from,to,length\n" + "".join(lines) + "a,hall,9\n")
    (tmp_path / "rooms.csv").write_text("name\n" + "\n".join("abcde"))
    (tmp_path / "flow.csv").write_text(chart(FLOW))
    far = np.array([[nx.dijkstra_path_length(graph, i, j) for j in "abcde"] for i in "abcde"])
    words = ["--flow", "flow.csv", "--distance-graph", "ways.csv", "--locations", "rooms.csv"]
    result = run_json(*words, *["--one-way"] * one_way, cwd=tmp_path)
    assert result["cost"] == round(least_cost(FLOW, far), 6)

    (tmp_path / "ways.csv").write_text("from,to,length\na,b,1\nb,c,1\nd,e,1\n")
    assert "no path leads from 'a' to 'd'" in error_of(*words, cwd=tmp_path)


def test_sheets_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    flows = book.active
    flows.title = "Tons"
    flows["B1"] = "Tons a week"
    for k, name in enumerate(NAMES):
        flows.cell(3, 3 + k, name + ', "ä"')
        flows.cell(4 + k, 2, name + ', "ä"')
    for (i, j), value in np.ndenumerate(FLOW):
        flows.cell(4 + i, 3 + j, "-" if i == j else 1234567.125 * value or None)
    rooms = book.create_sheet("Metres")
    for row in FAR.tolist():
        rooms.append(row)
    book.create_sheet("Empty")
    book.save(tmp_path / "plant.xlsx")
    words = ["--flow", "plant.xlsx:Tons", "--distance", "plant.xlsx:Metres"]
    result = run_json(*words, cwd=tmp_path)
    assert result["cost"] == 1234567.125 * least_cost(FLOW, FAR)
    assert 'Saw, "ä"' in result["assignment"]
    assert "are Tons, Metres; name one" in error_of(
        "--flow", "plant.xlsx", *words[2:], cwd=tmp_path
    )
    assert "is both" in error_of(*words, "-o", "plant.xlsx", cwd=tmp_path)
    (tmp_path / "plant.xlsx").write_bytes((tmp_path / "plant.xlsx").read_bytes()[:999])
    assert "plant.xlsx: the workbook cannot be read" in error_of(*words, cwd=tmp_path)
