"""Runs anek in a process that the system keeps short of something."""

import pytest

from anek.cli.main import CRASHED
from tests.support.project import Finished


def run_capped(project, caps, *args):
    """`caps` maps names such as "RLIMIT_CPU" to their limits."""
    resource = pytest.importorskip("resource")

    def apply():
        for name, most in caps.items():
            resource.setrlimit(getattr(resource, name), (most, most))

    process = project.spawn(*args, preexec_fn=apply)
    try:
        output, _ = process.communicate(timeout=120)
    finally:
        process.kill()
    assert "Traceback" not in output and CRASHED not in output, output
    return Finished(process.returncode, output, output)
