"""jobs/headline.py measures what it can, and says what it skips."""

import re
import shutil
import sys

from harness import DATA, QAPX, ROOT, finish, needs_data

JOBS = ROOT / "jobs"


def headline(*args, expect=0):
    return finish([sys.executable, JOBS / "headline.py", *args], expect)


@needs_data
def test_it_measures_qapx_alone_where_a_peer_is_missing():
    text = headline("--cpu", QAPX, "--data", DATA, "--only", "chicago", "day").stdout
    chicago, day = re.split(r"^# ", text, flags=re.MULTILINE)[1:]
    assert "it needs --tap-b." in chicago
    seconds, error = re.search(r"\| ChicagoSketch \| \d+ \| (\S+) \| (\S+) \|", chicago).groups()
    assert float(seconds) > 0
    assert abs(float(error)) < 1e-8
    assert "it needs --gpu." in day
    assert "|" not in day


def test_a_failure_sets_the_exit_code_and_does_not_stop_the_rest(tmp_path):
    broken = shutil.which("false")
    done = headline("--gpu", broken, "--data", tmp_path, "--only", "nine", "day", expect=1)
    assert done.stdout.count("**Failed**") == 2
    assert "these failed: nine, day" in done.stderr


def test_a_mistyped_path_is_refused_and_not_skipped(tmp_path):
    assert "does not exist" in headline("--gpu", tmp_path / "qapx", expect=2).stderr


def test_every_headline_names_a_script_and_flags_that_exist():
    text = headline("--dry-run").stdout
    commands = re.findall(r"(benchmark\w*\.py)([^`\n]*)", text)
    assert len(commands) >= len(re.findall(r"^# ", text, re.MULTILINE)) > 0
    for script, arguments in commands:
        source = (JOBS / script).read_text()
        for flag in re.findall(r"--[\w-]+", arguments):
            assert f'"{flag}"' in source, f"{script} lacks {flag}"
