"""docs/python-api.md has every public name, with its signature or its attributes."""

import inspect
import re
from pathlib import Path

import pytest
import qapx

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "python-api.md").read_text()
SECTIONS = dict(re.findall(r"^### `([\w.]+)`\n(.*?)(?=^##|\Z)", PAGE, re.MULTILINE | re.DOTALL))
PUBLIC = {name: getattr(qapx, name) for name in qapx.__all__} | {
    f"graph.{name}": getattr(qapx.graph, name) for name in qapx.graph.__all__
}


def signature_of(name, function):
    """As the page writes it: without annotations, and with double quotes."""
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([one.replace(annotation=one.empty) for one in parameters])
    return f"{name}{bare}".replace("'", '"')


@pytest.mark.parametrize("name", PUBLIC)
def test_the_page_has_each_public_name(name):
    value = PUBLIC[name]
    if inspect.isfunction(value):
        assert signature_of(name, value) in " ".join(PAGE.split())
    elif inspect.isclass(value):
        properties = [key for key, item in vars(value).items() if isinstance(item, property)]
        attributes = [*value.__annotations__, *properties]
        assert [key for key in attributes if f"`{key}`" not in SECTIONS[name]] == []
    else:
        assert f"`qapx.{name}`" in PAGE


def test_the_page_has_no_name_that_the_package_lacks():
    assert SECTIONS.keys() <= PUBLIC.keys()
