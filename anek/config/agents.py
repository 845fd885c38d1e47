"""The entries under `agents:`."""

from anek.inputs.validation import Input


class AgentConfig(Input):
    type: str
