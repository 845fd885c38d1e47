"""Makes the bundled testbed importable, as in `python -m anek.testbed.agent`."""

from anek.inputs.bundled import bundled

__path__ = [str(bundled("testbed"))]
