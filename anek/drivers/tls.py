"""A private CA and a client certificate."""

import ssl
from pathlib import Path

from anek.config.agents import Tls


def load_tls(context: ssl.SSLContext, tls: Tls, base: Path) -> ssl.SSLContext:
    """Raises ValueError, which names the key at fault."""
    for key in ("ca_file", "cert_file", "key_file"):
        if (file := getattr(tls, key)) and not (base / file).is_file():
            raise ValueError(f"{key} names {file}, which is not a file")
    try:
        if tls.ca_file:
            context.load_verify_locations(base / tls.ca_file)
    except OSError:
        raise ValueError(f"ca_file {tls.ca_file} holds no readable PEM certificate") from None
    try:
        if tls.cert_file:
            key_file = base / tls.key_file if tls.key_file else None
            # With no password at all, OpenSSL would stop and ask the terminal for one.
            context.load_cert_chain(base / tls.cert_file, key_file, tls.key_password or "")
    except OSError:
        raise ValueError(
            f"cert_file {tls.cert_file} cannot be loaded. It needs a PEM certificate and its key "
            "(there or in key_file), and key_password if the key is encrypted"
        ) from None
    return context
