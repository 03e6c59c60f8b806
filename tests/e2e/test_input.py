"""Users' files and options, as solve and eval share them."""

import pytest
from harness import error_of, run, run_json

FILES = {
    "flow.csv": ",Saw,Lathe,Café\nSaw,0,5,2\nLathe,0,0,3.5\nCafé,1,0,0\n",
    "edges.txt": "1 2 5\n1 3 2\n2 3 3.5\n3 1 1\n",
    "distance.csv": ",N,E,S,=W\nN,0,3,7,4\nE,3,0,4,7\nS,7,4,0,3\n=W,4,7,3,0\n",
    "points.txt": "N 0 0\nE 3 0\nS 3 4\n=W 0 4\n",
    "rent.csv": ",=W,S,E,N\nCafé,1,2,3,4\nSaw,10,20,30,40\nLathe,100,200,300,400\n",
    "layout.sln": "4 1 2\n",
}
COST = 5 * 4 + 2 * 7 + 3.5 * 3 + 1 * 7
TABLES = ("--flow", "flow.csv", "--distance", "distance.csv")


@pytest.fixture(autouse=True)
def plant(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)


def test_answers_in_labels_and_reads_them_back(tmp_path):
    options = (*TABLES, "--linear", "rent.csv", "--fix", "Saw==W", "--fix", "2=1")
    result = run_json("eval", *options, "layout.sln", "-o", "layout.csv")
    assert result["cost"] == COST + 10 + 400 + 3
    assert (result["n"], result["locations"], result["permutation"]) == (3, 4, [4, 1, 2])
    assert result["assignment"] == {"Saw": "=W", "Lathe": "N", "Café": "E"}
    written = (tmp_path / "layout.csv").read_text(encoding="utf-8")
    assert written == "facility,location\nSaw,'=W\nLathe,N\nCafé,E\n"
    assert run_json("eval", *options, "layout.csv")["permutation"] == [4, 1, 2]


def test_reads_edges_and_coordinates():
    lists = ("eval", "--edges", "edges.txt", "--coordinates", "points.txt", "layout.sln")
    assert run_json(*lists, "--metric", "manhattan")["cost"] == COST
    assert run_json(*lists)["cost"] == 5 * 4 + 2 * 5 + 3.5 * 3 + 1 * 5


def test_reads_tables_and_configuration_as_windows_saves_them(tmp_path):
    sheet = "Trips a day;;;\n;;;\n" + FILES["flow.csv"].replace(",", ";").replace(".", ",")
    (tmp_path / "flow.csv").write_text(sheet, encoding="utf-16", newline="\r\n")
    config = "flow = flow.csv\ndistance = distance.csv\nfix = Café=E\nfix = Lathe=N"
    (tmp_path / "plant.ini").write_text(config, encoding="utf-16", newline="\r\n")
    assert run_json("eval", "--config", "plant.ini", "layout.sln")["cost"] == COST


def test_reads_a_table_from_a_pipe():
    options = ("--flow", "/dev/stdin", "--distance", "distance.csv", "layout.sln")
    assert run_json("eval", *options, input=FILES["flow.csv"])["cost"] == COST


def test_warns_when_rounding_matters(tmp_path):
    (tmp_path / "rent.csv").write_text(FILES["rent.csv"].replace("200", "1e30"), encoding="utf-8")
    done = run("eval", *TABLES, "--linear", "rent.csv", "layout.sln", "--quiet")
    assert "orders of magnitude" in done.stderr
    assert done.stdout == f"cost {COST + 413}\n"


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("2\n0 1\n1 0\n0 2\n", "bad.dat:4: column 4: the file is truncated"),
        ("2\n0 1\n1 O\n0 2\n2 0\n", "bad.dat:3: column 3: 'O' is not a number"),
        ("2\n0 1\n1 0\n0 2\n2 0 7\n", "bad.dat:5: column 5: '7' is one too many"),
        ("2000000000\n0 1\n", "limit of 4096"),
        ("1\n4000000000\n4000000000\n", "overflow"),
    ],
)
def test_bad_instance_gets_one_message(tmp_path, content, cause, ranks):
    (tmp_path / "bad.dat").write_text(content)
    assert cause in error_of("eval", "bad.dat", "layout.sln", ranks=ranks)


def test_refuses_a_huge_file_unread(tmp_path):
    with (tmp_path / "huge.dat").open("wb") as sparse:
        sparse.truncate(1 << 32)
    assert "larger than the limit" in error_of("eval", "huge.dat", "layout.sln")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--flow", "flow.csv"], "need --distance"),
        (["tai12a", *TABLES], "not both"),
        (["nug99"], "no such file"),
        (["flow.csv"], "give tables as --flow"),
        (["--flow", "distance.csv", "--distance", "flow.csv"], "4 facilities do not fit into 3"),
        ([*TABLES, "--metric", "manhattan"], "--metric needs coordinates"),
        ([*TABLES, "--fix", "Saw"], "FACILITY=LOCATION"),
        ([*TABLES, "--fix", "saw=N"], "did you mean 'Saw'"),
        ([*TABLES, "--forbid", "Saw=5"], "no location '5'"),
        ([*TABLES, "--fix", "Saw=N", "--fix", "Lathe=N"], "contradictory pins"),
    ],
)
def test_bad_options_name_the_cause(options, cause):
    assert cause in error_of("eval", *options, "layout.sln")
