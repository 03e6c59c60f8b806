"""Every relative link in the Markdown files leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from urllib.parse import unquote

import pytest
from harness import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])


def prose(page):
    """The page without its fenced code, in which `#` starts no heading."""
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The anchors that GitHub gives the headings. Repeats of one are numbered from 1."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.*?) *$", prose(page), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading).lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for link in re.findall(r"\]\(([^)\s]+)[^)]*\)", text):
        if re.match(r"\w+:", link):
            continue
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        names_heading = anchor and target.suffix == ".md"
        if not target.exists() or (names_heading and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert list(broken_links(page)) == []


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# `--exact` runs\n## Twice\n## Twice\n```sh\n# comment\n```\n"
        "[a](#--exact-runs) [b](a.md#twice-1) [c](https://example.org/b.md) `f[0](x)`\n"
        "[d](#comment) [e](a.md#twice-2) ![f](b.png)\n"
    )
    assert list(broken_links(page)) == ["#comment", "a.md#twice-2", "b.png"]
