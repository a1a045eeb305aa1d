import re
from pathlib import Path

import pytest

from hiel.parser import parse_body
from hiel.printer import KEYWORDS
from ontology.document import ROLES, SHAPES

MANUAL = (Path(__file__).parents[2] / "docs" / "hiel.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("example", re.findall(r"```hiel\n(.*?)```", MANUAL, re.DOTALL), ids=lambda _: "")
def test_each_example_finds_what_it_says(pairs, example):
    text, finds = (re.search(rf"# {key}: (.*)", example)[1] for key in ("Text", "Finds"))
    assert "; ".join(" → ".join(pair) for pair in pairs(example, text)) == finds


def test_the_elements_in_its_table_parse(ontology):
    table = MANUAL.partition("| element | written |")[2].partition("\n\n")[0]
    written = [form for row in table.splitlines()[2:] for form in re.findall(r"`(.*?)`", row.split("|")[2])]
    assert len(written) > 20
    assert all(parse_body(form, ontology) for form in written)


def test_it_names_every_keyword_role_and_shape():
    assert [word for word in (*KEYWORDS, *ROLES, *SHAPES) if not re.search(rf"\b{word}\b", MANUAL)] == []
