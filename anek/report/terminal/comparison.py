"""`anek compare` in the terminal: the figures, the gates, and last the conclusion."""

from rich.console import Console

from anek.analysis.comparing.comparison import Comparison
from anek.report.comparison import comparison_section
from anek.report.terminal.drawing import gate_block, heading, print_lines, print_section


def print_comparison(console: Console, comparison: Comparison) -> None:
    print_section(console, comparison_section(comparison)._replace(answer=""), details=True)
    gates = gate_block(comparison.gates, naming_agents=True)
    print_lines(console, [*gates, *heading(comparison.conclusion)])
