"""The kinds of user that a scenario is run as."""

from anek.personas.loading import all_personas, load_personas, persona_paths, read_personas
from anek.personas.persona import Behaviour, Persona, Rules
