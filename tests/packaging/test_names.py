"""A newcomer who searches for a class finds one."""

import ast
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "anek"


def test_no_two_public_classes_share_a_name():
    files = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                files[node.name].append(path.name)
    assert files["Reply"] == ["reply.py"]
    assert {name: own for name, own in files.items() if own[1:]} == {}
