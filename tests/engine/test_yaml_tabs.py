import pytest

from anek.errors import Refused
from anek.inputs.yaml_file import parse_yaml


@pytest.mark.parametrize(
    "text",
    [
        "agents:\n\tbot:\n\t\ttype: http\n\t\turl: x",
        "agents:\n  bot:\n\ttype: http\n    url: x",
    ],
)
def test_a_tab_with_one_reading_is_read(text):
    assert parse_yaml(text, "a.yaml").data == {"agents": {"bot": {"type": "http", "url": "x"}}}


def test_a_tab_that_could_stand_at_two_depths_is_named():
    with pytest.raises(Refused, match=r"a\.yaml:4: this line is indented with a tab"):
        parse_yaml("body:\n  user:\n    id: 7\n\tplan: pro", "a.yaml")
