"""What `qapx sst` reads, mends and refuses."""

import gzip

import h5py
import numpy as np
import pytest
from harness import error_of, run, run_json
from series import noisy_wave, read_scores, score, table

A, B = noisy_wave(40, 1).round(4), noisy_wave(40, 2).round(4)
TIMES = [f"2024-02-29 12:{minute:02}:00" for minute in range(40)]
WINDOW = ("--window", 8)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    scores = score(tmp_path_factory.mktemp("sst"), table([A, B]), *WINDOW)[1]
    assert scores.shape == (40, 2) and np.all(scores[16:] > 0)
    return scores


@pytest.mark.parametrize(
    "text",
    [
        table([TIMES, A, B], ["when", "a", "b"], "\t").rstrip(),
        table([TIMES, A, ["ok"] * 40, B]),
        table([range(40), A, B], ["", "a", "b"]),
        "\ufeffPump 3\r\n\r\n"
        + table([A, range(40), B], ["a", "Time (s)", "b"], ";")
        .replace(".", ",")
        .replace("\n", "\r\n"),
        "# a comment\n" + table([A, B], None, "  "),
        table([range(40), A, B], ["t", "a", "b"], " ").replace(".", ","),
        table([TIMES, A, B], ["when", "T", "step"]),
        table([A, range(40), B], ["a", "#unix_time", "b"]),
        table([[f"Jan {day:02} 2024" for day in range(40)], A, B]),
        "time,a,b\n" + table([range(40), A, B], ["s", "1/s", "[V]"]),
        table([A, B], ["2.5um", "10um"]),
        table([A, B], ["10.0.0.1", "10.0.0.2"]),
        "2024-01-31 export\n" + table([A, B], ["1-min load", "5-min load"]),
        "Device,X1\nRate,100\nGain,2\n" + table([A, B], ["a", "b"]),
        table([["north"] * 40, A, B], ["site", "a", "b"]),
        "Device,X2\nRate,100\n" + table([["north"] * 40, A, B], ["site", "a", "b"]),
        "Date,March 2024\n" + table([A, B], ["ch1", "ch2"]),
        "Model,DS1\nPoints,40\nInterval,0.1\n" + table([A, B]),
        "Station,a,b\n" + table([range(40), A, B], ["time", 101, 102]),
    ],
    ids=lambda text: text.strip().splitlines()[0][:20],
)
def test_tables_in_any_dress_give_the_same_scores(tmp_path, expected, text):
    np.testing.assert_array_equal(score(tmp_path, text, *WINDOW)[1], expected)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("v\n10\n10,38\n9,5\n", [10, 10.38, 9.5]),
        ("10,03\n10,38\n9,5\n", [10.03, 10.38, 9.5]),
        ("sep=;\nTemp, C\n10,13\n10,38\n9,5\n", [10.13, 10.38, 9.5]),
        ("v\n1,003\n2,5\n9\n", [1.003, 2.5, 9]),
        ("v\n1,003\n2.5\n9\n", [1003, 2.5, 9]),
    ],
)
def test_a_comma_in_a_list_belongs_to_its_number(tmp_path, text, values):
    flags = "--window", 2, "--scale", "none"
    tail = "4\n7\n1\n"
    expected = score(tmp_path, table([values]) + tail, *flags)[1]
    assert np.nansum(expected) > 0
    np.testing.assert_array_equal(score(tmp_path, text + tail, *flags)[1], expected)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("10,13\n10,38\n", "x.csv:1: read as two columns"),
        ("Temp, C\n10,13\n10,38\n", "x.csv:2: read as two columns"),
        ("Sales\n1,30\n2,36\n", "x.csv:2: read as one number"),
        ("Model,X\nPoints,2\n1.5,3\n", "x.csv:3: the rows above, which have labels"),
        ("Mon,10\nTue,12\n", "x.csv:2: the line above is taken for the header"),
        (table([range(40), A], ["tick", "a"]), "'tick' rises in every row"),
        (table([A, [""] * 9 + ["door open"] * 31], ["a", "note"]), "'door open' on line 11"),
        (table([A, [""] * 39 + [1]], ["a", "late"]), "an alarm in 1 stream, such as 'late'"),
    ],
    ids=range(8),
)
def test_a_doubtful_reading_is_told(tmp_path, text, warning):
    (tmp_path / "x.csv").write_text(text)
    assert warning in run("sst", "x.csv", "--window", 4, cwd=tmp_path).stderr


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "a, b\n1, 2\n", "sep=,\na, b\n1,2\n"])
def test_two_plain_columns_raise_no_doubt(text):
    done = run("sst", "-", *WINDOW, "-o", "-", input=text)
    assert done.stdout.startswith("row,a,b\n") and "read as" not in done.stderr


@pytest.mark.parametrize(
    ("head", "rows"),
    [
        ("time,a,b\ns,t,T\n", 0),
        ("time,a,b\n,t,t\n", 0),
        ("time,a,b\ns,1,1\n", 0),
        ("time,a,b\n,-,-\n", 0),
        ("TOA5,logger\ntime,a,b\nTS,RN,Deg C\n,,Avg\n", 0),
        ("time,a,b\nQ1,,\nQ2,NA,NA\nQ3,1,2\n", 3),
        ("time,a,b\nQ1,1,2\nQ2,NA,NA\nNA,NA,NA\n", 3),
    ],
)
def test_names_and_rows_survive_units_and_missing_values(head, rows):
    lines = run("sst", "-", *WINDOW, "-o", "-", input=head + "7,1,2\n8,3,1\n").stdout.splitlines()
    assert lines[0] == "time,a,b" and len(lines) == 1 + rows + 2


def test_a_list_keeps_its_name_below_settings():
    text = "Device,X1\nRate,100\nvolts\n1.5\n2.5\n"
    assert run("sst", "-", *WINDOW, "-o", "-", input=text).stdout == "row,volts\n0,\n1,\n"


def test_rounding_error_is_no_change(tmp_path):
    values = [0.3] * 200 + [0.1 + 0.2] * 100
    assert score(tmp_path, table([values]), *WINDOW)[0]["alarms"] == 0
    events = score(tmp_path, table([[*values, *[0.3000001] * 50]]), *WINDOW)[0]["events"]
    assert {event["onset"] for event in events} == {len(values)}


@pytest.mark.parametrize(
    "times",
    [
        1_700_000_000_000_000_001 + np.arange(40),
        np.arange(-20, 20),
        np.array([2**63 + (k - 20) * 10**6 + 1 for k in range(40)], np.uint64),
        np.array(TIMES, "S"),
        np.array(TIMES, object),
    ],
    ids=["nanoseconds", "negative", "unsigned", "fixed strings", "variable strings"],
)
def test_hdf5_times_are_kept_whole(tmp_path, times):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["T"], file["index"], file["time"], file["notes"] = A, B, times, ["a", "b"]
    done = run("sst", tmp_path / "x.h5", *WINDOW, "-o", "-")
    lines = done.stdout.splitlines()
    assert lines[0] == "time,T,index" and "repeated" not in done.stderr
    assert [line.split(",")[0] for line in lines[1:]] == list(times.astype(str))


def test_a_missing_hdf5_filter_is_named_in_one_line(tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file.create_dataset("a", data=np.arange(4000) % 7, compression="lzf")
    done = run("sst", tmp_path / "x.h5", *WINDOW, "-q", expect=2)
    assert "compression filter 32000" in done.stderr and "HDF5-DIAG" not in done.stderr


def test_hdf5_and_gzip_give_the_same_scores(tmp_path, expected):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["a"], file["b"], file["time"] = A, B, np.arange(40)
        file["deep/matrix"] = np.transpose([B, B, A])
        file["deep/cube"] = np.zeros((2, 2, 2))
    (tmp_path / "x.gz").write_bytes(gzip.compress(table([A, B]).encode()))
    chosen = ["--dataset", "deep/matrix", "--stream", 3, "--stream", "matrix1"]
    for source in (["x.h5"], ["x.h5", *chosen], ["x.gz"]):
        run("sst", *source, *WINDOW, "-o", "z.csv", cwd=tmp_path)
        np.testing.assert_array_equal(read_scores(tmp_path / "z.csv"), expected)
    assert "shape (2, 2, 2)" in error_of("sst", tmp_path / "x.h5", "--dataset", "deep")


def test_missing_values_repeat_and_times_are_only_counted(tmp_path, expected):
    holes = [*A[:20], "", "NaN", "-inf", "NA", *A[24:]]
    filled = [*A[:20], *[A[19]] * 4, *A[24:]]
    late = ["", "", "", *A[:-3]]
    times = [*TIMES[:10], TIMES[9], *TIMES[10:20], *TIMES[17:25], *TIMES[29:39], "Total"]
    text = table([times, holes, filled, late, [""] * 40], ["time", "a", "b", "c", "d"])
    result, found = score(tmp_path, text, *WINDOW)
    counts = [result[key] for key in ("missing_values", "repeated_times", "backward_times", "gaps")]
    assert counts == [4 + 3 + 40, 1, 1, 1] and result["odd_times"] == 1
    np.testing.assert_array_equal(found[:, 0], found[:, 1])
    np.testing.assert_array_equal(found[:, 2], [*[np.nan] * 3, *expected[:-3, 0]])
    assert np.isnan(found[:, 3]).all()
    lines = (tmp_path / "z.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in lines] == ["time", *times]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("", [], "x.csv: it is empty"),
        ("time,a\n", [], "x.csv:1: no row of numbers"),
        ("time,a\n1,2\n2,3,4\n", [], "x.csv:3: 3 cells, but line 1 has 2"),
        ('a\n1\n"2\n', [], "x.csv:3: a quote is never closed"),
        ("1," * 100_001 + "1\n", [], "the limit is 100000 streams"),
        ("1," * 99_999 + "1\n", ["--window", 8192, "--lag", 1e5], "GB on a device"),
        ("sales\n1,003\n987\n", [], "x.csv:2: column 1: '1,003' is ambiguous"),
        ("day,a\nMon,1\nTue,oops\nWed,3\n", [], "x.csv:3: column 2: 'oops'"),
        ("a\n1\n", ["--stream", "b"], "there is no such column"),
        ("a\n1\n", ["--window", 1025, "--method", "exact"], "from 2 to 1024"),
        ("a\n1\n", ["--window", 4, "--rank", 4], "give at most 3"),
        ("a\n1\n", ["--latency", 1], "needs --rate"),
        ("a\n1\n", ["-o", "x.csv"], "the series"),
    ],
    ids=range(13),
)
def test_bad_input_is_named(tmp_path, text, flags, message):
    (tmp_path / "x.csv").write_text(text)
    assert message in error_of("sst", "x.csv", *flags, cwd=tmp_path)


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_bad_line_ends_the_job_after_the_scores_before_it(tmp_path, expected, ranks):
    (tmp_path / "x.csv").write_text(table([A, B]) + "1,oops\n2,3\n")
    message = error_of("sst", "x.csv", *WINDOW, "-o", "z.csv", cwd=tmp_path, ranks=ranks)
    assert "x.csv:41: column 2: 'oops' is not a number" in message
    np.testing.assert_array_equal(read_scores(tmp_path / "z.csv"), expected)


def test_the_rows_before_the_cut_in_a_gzip_file_are_scored(tmp_path, expected):
    (tmp_path / "x.gz").write_bytes(gzip.compress(table([A, B]).encode())[:-8])
    assert "cut off" in error_of("sst", "x.gz", *WINDOW, "-o", "z.csv", cwd=tmp_path)
    np.testing.assert_array_equal(read_scores(tmp_path / "z.csv"), expected)


def test_a_file_behind_a_descriptor_is_no_pipe(tmp_path):
    (tmp_path / "x.csv").write_text(table([A, B]))
    with open(tmp_path / "x.csv") as file:
        done = run("sst", f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
    assert "suggested --window" in done.stderr and "waiting for" not in done.stderr


def test_a_generated_series_changes_where_it_says(tmp_path):
    changes = run_json("generate", "series", 3000, "--changes", 2, "-o", tmp_path / "x.csv")[
        "changes"
    ]
    events = run_json("sst", tmp_path / "x.csv")["events"]
    onsets = [event["onset"] for event in events if event["kind"] != "novel"]
    assert changes == [1000, 2000] and onsets == pytest.approx(changes, abs=10)


def test_each_key_is_scored_on_its_own_samples(tmp_path):
    """One series is three times as slow, starts late, has outages, and changes once."""
    fast, slow = noisy_wave(300, 1).round(4), noisy_wave(200, 2).round(4)
    slow[150:] += 20
    alone = score(tmp_path, table([fast[:200], slow]), "--window", 12)[1]
    rows = [f"fast,{value},{time}\n" for time, value in enumerate(fast)]
    for k, value in enumerate(slow):
        rows += [f"slow,{value},{100.5 + 3 * k}\n"]
        rows += [f"slow,unavailable,{101.5 + 3 * k}\n"] * (k % 50 == 0)
    text = "entity_id,state,time\n" + "".join(rows)
    result, found = score(tmp_path, text, "--window", 12, ranks=2)
    for k in range(2):
        wanted = alone[26:, k]
        np.testing.assert_array_equal(found[np.isfinite(found[:, k]), k][: len(wanted)], wanted)
    event, *later = result["events"]
    assert all((one["stream"], one["onset"]) == ("slow", event["row"]) for one in later)
    assert event["stream"] == "slow" and 550.5 <= float(event["time"]) <= 560
    assert (result["rows"], result["missing_values"]) == (504, 4)
