"""What the tests of qapx traffic share."""

import csv

from harness import DATA

ROADS = DATA / "roads"
EQUIL = ROADS / "matsim-equil"


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def tntp(name):
    stem = ROADS / name / name.replace("-", "")
    return "--network", f"{stem}_net.tntp", "--trips", f"{stem}_trips.tntp"
