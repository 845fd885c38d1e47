"""Keeps credentials, and text that cannot be encoded, out of everything that anek writes."""

from anek.secrets.known import Secrets
from anek.secrets.recognising import is_template, names_a_secret
from anek.secrets.redacting import REDACTED, encodable

__all__ = ["REDACTED", "Secrets", "encodable", "is_template", "names_a_secret"]
