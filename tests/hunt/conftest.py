import pytest

LINES = {
    "Password": "I forgot my password and I need a new one",
    "Order": "Can you tell me where my order A-1093 is?",
    "Hours": "When does the shop open on Saturday?",
}


@pytest.fixture
def suite(project):
    """Writes a scenario for each line, which passes if the agent says ok."""

    def write(lines=LINES, more=""):
        scenarios = "".join(
            f'  Scenario: {name}\n    When I say "{line}"\n'
            '    Then the response should be exactly "ok"\n'
            for name, line in lines.items()
        )
        project.write("features/shop.feature", f"Feature: Shop\n{scenarios}{more}".encode())

    write()
    return write
