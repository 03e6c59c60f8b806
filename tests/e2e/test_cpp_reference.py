"""docs/cpp-api.md names every struct, member and function of the library's front doors."""

import re

import pytest
from harness import ROOT

PAGE = (ROOT / "docs" / "cpp-api.md").read_text()


def declared_in(header):
    """The names that start a line or a struct's line. It relies on clang-format's layout."""
    code = re.sub(r"(?s)namespace detail \{.*?\}  // namespace detail", "", header.read_text())
    code = re.sub(r" *//.*", "", code)
    structs = re.findall(r"(?ms)^struct (\w+)[^\n]*\{\n(.*?)^\};", code)
    members = re.findall(r"(\w+)(?:\{\}| = [^;\n]*)?;\n", "".join(body for _, body in structs))
    functions = re.findall(r"(?m)^\w[^(\n=]* (\w+)\(", code)
    return {*(name for name, _ in structs), *members, *functions}


@pytest.mark.parametrize("header", sorted(ROOT.glob("parallel/api/*.hpp")), ids=lambda at: at.name)
def test_the_page_has_each_name_of_a_header(header):
    section = PAGE.partition(f"\n## `qapx/{header.name}`")[2].partition("\n## ")[0]
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", section))))
    declared = declared_in(header)
    assert declared and declared - listed == set()
