"""Types the commands of docs/tutorial.md into a shell, and checks what the page says comes back.

The page's `console` blocks run here. Its `python` blocks are doctests, which .ci/python runs. Its
`sh` blocks are builds: .ci/package and .ci/python make those for CPUs.
"""

import csv
import itertools
import os
import re
from xml.etree import ElementTree

import numpy as np
from harness import QAPX, ROOT, output_of
from private_slurm import private_slurm

PAGE = (ROOT / "docs" / "tutorial.md").read_text()
BAKERY = ROOT / "docs" / "examples" / "bakery"
SECTIONS = {int(text.partition(".")[0]): text for text in re.split(r"\n## (?=\d)", PAGE)[1:]}
SET_UP, SLURM = 1, 9
END_OF_OUTPUT = "<end of output>\n"

# The rest of a line that starts so depends on the machine, the clock or the seed.
VARYING = re.compile(
    r"rank 0 on |trips: tabu with |best found after |stopped by: optimal, after "
    r"|proof: complete, in |Submitted batch job "
)
LENIENT_MPIRUN = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def steps_of(sections):
    """Each command of these sections, with the output that the page shows for it."""
    text = "".join(SECTIONS[number] for number in sections)
    session = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE)


def pattern_of(shown):
    def line_pattern(line):
        if line == "...":
            return r"(?:.*\n)*"
        start = VARYING.match(line)
        return re.escape(start[0]) + r".*\n" if start else re.escape(line) + r"\n"

    return "".join(map(line_pattern, shown.splitlines()))


def follow(sections, checkout, env, after_each=":"):
    """Runs the sections in one shell, in a stand-in for a checkout that has been built."""
    for name in "docs", "jobs":
        (checkout / name).symlink_to(ROOT / name)
    (checkout / "build").mkdir()
    (checkout / "build" / "qapx").symlink_to(os.path.abspath(QAPX))
    steps = steps_of(sections)
    script = "exec 2>&1\n" + "".join(
        f"{command}\n{after_each}\nprintf '{END_OF_OUTPUT}'\n" for command, _ in steps
    )
    printed = output_of("bash", "-ec", script, cwd=checkout, env=env, input="")
    # A GPU build may warn of ranks that share the card.
    printed = re.sub(r"(?m)^qapx: warning: .*GPU.*\n", "", printed)
    for (command, shown), output in zip(steps, printed.split(END_OF_OUTPUT)[:-1], strict=True):
        assert re.fullmatch(pattern_of(shown), output), f"$ {command}\n{output}"
    return checkout / "build" / "bakery"


def test_the_commands_print_and_draw_what_the_page_shows(tmp_path):
    folder = follow(sorted(SECTIONS.keys() - {SLURM}), tmp_path, os.environ | LENIENT_MPIRUN)
    drawn, shown = (
        list(ElementTree.parse(place / "layout.svg").getroot().itertext())
        for place in (folder, BAKERY)
    )
    assert drawn == shown


def test_the_slurm_job_gives_what_the_page_shows(tmp_path):
    with private_slurm() as slurm:
        site = {"QAPX": QAPX, "QAPX_PARTITION": "test", "QAPX_PROFILE": os.environ["QAPX_PROFILE"]}
        wait = "while [[ -n $(squeue --noheader) ]]; do sleep 0.1; done"
        try:
            folder = follow([SET_UP, SLURM], tmp_path, slurm.env | site, after_each=wait)
        finally:
            slurm.drain()
    assert "tai50a" in (folder / "report.html").read_text()


def test_no_command_escapes_the_tests():
    assert len(steps_of(SECTIONS)) == PAGE.count("\n$ ")
    assert [number for number, text in SECTIONS.items() if "```sh" in text] == [1, 6, 8]


def rows_of(name):
    with open(BAKERY / name, newline="") as file:
        return list(csv.reader(file))[1:]


class BruteForce:
    """All layouts of the bakery, as a row of room numbers each."""

    def __init__(self):
        trips, rooms = rows_of("trips.csv"), rows_of("rooms.csv")
        self.departments, self.rooms = [row[0] for row in trips], [row[0] for row in rooms]
        self.flow = np.array([row[1:] for row in trips], dtype=int)
        doors = np.array([row[1:] for row in rooms], dtype=int)
        self.distance = np.abs(doors[:, None] - doors[None]).sum(axis=2)
        self.layouts = np.array(list(itertools.permutations(range(len(rooms)))))

    def moves_from(self, places):
        """For each layout, how many of these departments are not in these rooms."""
        return sum(
            self.layouts[:, self.departments.index(department)] != self.rooms.index(room)
            for department, room in places
        )

    def best(self, allowed=slice(None)):
        layouts = self.layouts[allowed]
        costs = (self.distance[layouts[:, :, None], layouts[:, None]] * self.flow).sum(axis=(1, 2))
        [layout] = layouts[costs == costs.min()]  # With a tie, the page's layout could vary.
        rooms = [self.rooms[room] for room in layout]
        return int(costs.min()), dict(zip(self.departments, rooms, strict=True))


def shown_in(section):
    """The proved cost of a section, and the rooms that it names."""
    [cost] = re.findall(r"cost (\d+) \(optimal\)", SECTIONS[section])
    return int(cost), dict(re.findall(r"(\w+) +-> (\w)", SECTIONS[section]))


def test_the_answers_are_the_best_of_all_layouts():
    bakery = BruteForce()
    assert shown_in(3) == bakery.best()
    at_gates = bakery.moves_from([("Delivery", "E"), ("Dispatch", "H")]) == 0
    assert shown_in(4) == bakery.best(at_gates)

    today = rows_of("today.csv")
    moves = bakery.moves_from(today)
    assert f"\ncost {bakery.best(moves == 0)[0]}\n" in SECTIONS[5]
    cost, layout = bakery.best(at_gates & (moves <= 2))
    assert shown_in(5) == (cost, {name: layout[name] for name, at in today if layout[name] != at})

    answers = [bakery.best(at_gates)]
    bakery.flow[bakery.departments.index("Cooling"), bakery.departments.index("Shaping")] = 40
    answers.append(bakery.best(at_gates))
    assert re.findall(r"^\((\d+), True\)\n.*\n\('(.)', '(.)'\)", SECTIONS[6], re.MULTILINE) == [
        (str(cost), layout["Ovens"], layout["Cooling"]) for cost, layout in answers
    ]
