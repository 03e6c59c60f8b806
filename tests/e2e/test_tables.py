"""Every workload reads its tables alike, however they were saved."""

import csv
import io
import subprocess
from pathlib import Path

import pytest
from harness import error_of, run, run_json

ROADS = [["New York", "Zürich; ZH", 1.5], ["Zürich; ZH", 'The "Hague"', 2.25]]


def dress(rows, separator=",", mark=".", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\r\n").writerows(
        [str(cell).replace(".", mark) for cell in row] for row in rows
    )
    return text.getvalue()


def sheet(rows):
    """With a title, capitals, and empty rows."""
    width = len(rows[0])
    title, empty = ["Survey of 2024", *[""] * (width - 1)], [""] * width
    return [title, empty, [name.upper() for name in rows[0]], *rows[1:], empty]


SAVINGS = {
    "plain": lambda rows: dress(rows).replace("\r", "").rstrip().encode(),
    "quoted": lambda rows: dress(sheet(rows), quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "semicolons": lambda rows: dress(sheet(rows), ";", ",").encode("cp1252"),
    "utf-16": lambda rows: dress(sheet(rows), "\t", ",").encode("utf-16"),
    "declared": lambda rows: ("sep=|\r\n" + dress(rows, "|")).encode(),
    "margin": lambda rows: dress([["", *row] for row in sheet(rows)]).encode(),
}

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture(params=SAVINGS)
def save(request):
    def write(name, header, rows):
        Path(name).write_bytes(SAVINGS[request.param]([header.split(), *rows]))
        return name

    return write


def distances(*args, source="New York"):
    run("graph", *args, "--source", source, "-o", "out.tsv")
    with open("out.tsv", encoding="utf-8") as file:
        return {name: float(value) for name, value in list(csv.reader(file, delimiter="\t"))[1:]}


def test_flows(save):
    flows = save("flows.csv", "from to flow", ROADS)
    places = save("places.csv", "name x y", [["a", 0, 0], ["b", 0.5, 0], ["c", 2.5, 0]])
    result = run_json("solve", "--flow", flows, "--distance", places, "--iterations", 20)
    assert result["cost"] == 2.25 * 0.5 + 1.5 * 2


def test_edges_and_their_updates(save):
    edges = save("edges.csv", "from to weight", ROADS)
    rows = [["+", 0.25, "Le Havre", 'The "Hague"'], ["+", 0.5, "Zürich; ZH", "New York"]]
    updates = save("updates.csv", "change weight target source", rows)
    expected = {"New York": 0, "Zürich; ZH": 0.5, 'The "Hague"': 2.75, "Le Havre": 3}
    assert distances("sssp", edges, "--updates", updates) == expected


def test_timed_edges(save):
    rows = [[0.25, "New York", 'The "Hague"'], *([time, u, v] for u, v, time in ROADS)]
    events = save("events.csv", "time from to", rows)
    expected = {"New York": 0, "Zürich; ZH": 1, 'The "Hague"': 2}
    assert distances("bfs", events, "--window", 1.9) == expected


def test_roads_and_trips(save):
    roads = save("roads.csv", "from to time", ROADS)
    trips = save("trips.csv", "from to trips", [["New York", 'The "Hague"', 2.5]])
    result = run_json("traffic", "route", "--network", roads, "--trips", trips)
    assert result["total_cost"] == 2.5 * 3.75


@pytest.mark.parametrize("tags", ["wet;cold", "1;2"])
def test_series(save, tags):
    rows = [[k, k * k % 11 / 4, tags] for k in range(40)]
    Path("list.txt").write_text("".join(f"{value}\n" for _, value, _ in rows))
    scores = [
        run("sst", name, "--window", 8, "-o", "-").stdout.splitlines()[1:]
        for name in ("list.txt", save("series.csv", "time level tags", rows))
    ]
    assert scores[0] == scores[1] and float(scores[0][-1].split(",")[1]) > 0


@pytest.mark.parametrize(
    "text",
    [
        "+ 1,2 0.5\n+\t2 3\n",
        "+,1,2 0.5\n+\t2\t3 1\n",
        "+;1;2;0,5\n;;;\n+;2;3;\n",
        "op u v w\n+ 1 2 0.5\nop u v w\n+,2,3\n",
    ],
)
def test_updates_may_mix_their_separators(text):
    Path("g.txt").write_text("3 1\n")
    words = "graph", "sssp", "g.txt", "--source", 1, "--updates", "-", "-o", "-"
    assert run(*words, input=text).stdout.split()[2:] == ["1", "0", "2", "0.5", "3", "1.5"]


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("+,b,c 0.5\n+\tc\td 2\n+, d e\n", [], {"b": 1, "c": 1.5, "d": 3.5, "e": 4.5}),
        ("+,b,Le Havre,2\n+\tb\tLa Paz\t0,5\n", [], {"b": 1, "Le Havre": 3, "La Paz": 1.5}),
        ("op,from,to\n+,b,Gate 2\n\ufeffop,from,to\n+,a,c\n", [], {"b": 1, "Gate 2": 2, "c": 1}),
        ("op,from,to,weight,note\n+,b,c,1 234,\n", [], {"b": 1, "c": 1235}),
        ("id,op,from,to,time,comment\n1,+,b,c,1700000000,new road\n", [], {"b": 1, "c": 2}),
        ("op,from,to,weight,toll\n+,b,c,2,50\n", ["--weight=toll"], {"b": 10, "c": 60}),
        ("Changes from May to June\nop,from,to,w\n-,a,b,1\n+,a,b,7\n", [], {"b": 7}),
        ("Mail from A to B\nb c 1\n", ["--window=9"], {"b": 1, "c": 2}),
        ("Mail of 2024\nu,v,t\nb,c,1\n", ["--window=9"], {"b": 1, "c": 2}),
    ],
)
def test_updates_mean_what_their_columns_say(text, flags, expected):
    Path("g.csv").write_text("from,to,weight,toll\na,b,1,10\n")
    Path("u.csv").write_text(text, encoding="utf-8")
    assert distances("sssp", "g.csv", "--updates=u.csv", *flags, source="a") == {"a": 0, **expected}


def test_a_header_may_come_long_after_its_title():
    Path("g.txt").write_text("a b\n")
    slow = "echo Title; sleep 2; echo op,to,from; echo +,c,b"
    with subprocess.Popen(["sh", "-c", slow], stdout=subprocess.PIPE) as pipe:
        words = "graph", "bfs", "g.txt", "--source=a", "--updates=-", "-o", "-"
        assert run(*words, stdin=pipe.stdout).stdout.split()[-2:] == ["c", "2"]


def test_a_graph_of_words_may_have_the_edge_from_to():
    Path("g.txt").write_text("".join(f"w{k} w{k + 1}\n" for k in range(10)) + "from to\nto w0\n")
    assert run_json("graph", "components", "g.txt")["edges"] == 12


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("a b\n+ a c\n", [], "u.csv:1: give '+ u v'"),
        ("A title\n\nand no header\n", [], "u.csv:1: give '+ u v'"),
        ("+,a,,5\n", [], "u.csv:1: a cell is empty"),
        ("+;a;b;1.250\n", [], "u.csv:1: the weight '1.250' is ambiguous"),
        ('+ a b\n+ "a c\n', [], "u.csv:2: a quote is not closed"),
        ("1 2 x\n1 2 3\n", ["--window", 5], "u.csv:1: the time 'x' is not a number"),
        ("from,to,time\na,b,1,5\n", ["--window", 5], "u.csv:2: the row has 4 cells"),
        ("from,to,time,weight\nb,c,,700\n", ["--window", 5], "u.csv:2: give a source, a target"),
        ("from,to,time\nb,Gate 2,\n", ["--window", 5], "u.csv:2: give a source, a target"),
        ("id,from,to,seconds\n1,a,b,10\n", ["--window", 5], "u.csv:1: which column holds"),
        ("a,b,1\nfrom,to,time\nb,c,2\n", ["--window", 5], "u.csv:2: a header stands below"),
        ("- a b\nop,source,target\n+,b,c\n", [], "u.csv:2: a header stands below"),
        ("add b c\nadd u v\n", [], "u.csv:1: give '+ u v'"),
        ("nr,what,from,to\n1,+,b,c\n", [], "u.csv:2: column 1 holds no + or -"),
    ],
)
def test_no_bad_update_passes_for_a_title_or_another_edge(text, flags, cause):
    Path("g.txt").write_text("a b\n")
    Path("u.csv").write_text(text)
    assert cause in error_of("graph", "sssp", "g.txt", "--source=a", "--updates=u.csv", *flags)
