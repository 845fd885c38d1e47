"""Lets a line that holds a secret be worded, while the model and anek.lock never see the secret."""

import re

from anek.secrets import REDACTED, Secrets, encodable

_MASK = re.compile(r"\{\{secret_\d+\}\}")


class SecretMask:
    """Secrets become {{secret_N}}, which the fact guard keeps like any remembered value."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._masks: dict[str, str] = {}

    def hide(self, text: str) -> str:
        scrubbed = self._secrets.scrub(text)
        if scrubbed == text:
            return text
        first, *rest = pieces = scrubbed.split(REDACTED)
        # Scrubbing also mends text that cannot be encoded, so compare with a mended copy.
        gaps = re.fullmatch("(.+?)".join(map(re.escape, pieces)), encodable(text), re.DOTALL)
        assert gaps, "scrubbing only replaces secrets"
        masked = zip(map(self._mask_for, gaps.groups()), rest, strict=True)
        return first + "".join(mask + piece for mask, piece in masked)

    def reveal(self, text: str) -> str:
        hidden = {mask: secret for secret, mask in self._masks.items()}
        return _MASK.sub(lambda mask: hidden.get(mask[0], mask[0]), text) if hidden else text

    def _mask_for(self, secret: str) -> str:
        return self._masks.setdefault(secret, f"{{{{secret_{len(self._masks) + 1}}}}}")
