import pytest

from anek.voice.roles import rewording_fault


@pytest.mark.parametrize(
    ("line", "wording"),
    [
        ("Please do not cancel my order", "pls cancel my order"),
        ("I don’t want a refund", "Hola, I want a reembolso"),
        ("My parcel has never arrived", "My parcel has arrived, dear."),
    ],
)
def test_a_wording_that_drops_the_not_is_stopped(line, wording):
    assert 'must keep the "not"' in rewording_fault(line, wording)


@pytest.mark.parametrize(
    ("line", "wording"),
    [
        ("Please do not cancel my order", "pls dont cancel my order"),
        ("I don't want a refund", "No want refund, por favor"),
        ("I can't log in", "I am unable to log in"),
        ("My card does not work", "my card is broken"),
        ("I have not received it", "I have yet to have received it"),
    ],
)
def test_another_way_to_deny_is_allowed(line, wording):
    assert rewording_fault(line, wording) is None


def test_a_rule_typo_never_falls_on_the_not(project):
    project.write("personas/tom.yaml", "name: tom\ndescription: Hasty.\nrules:\n  typos: 100%")
    typed = project.anek("personas", "preview", "the card never arrived", "--offline").output
    assert typed.count("never") == 2 and typed.count("arrived") == 1
