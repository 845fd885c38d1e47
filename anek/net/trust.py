"""Which certificates are trusted, on every connection that anek makes."""

import os
import ssl
from functools import cache
from pathlib import Path

from anek.config.agents import Tls
from anek.errors import Problem, Refused


def trusted_context() -> ssl.SSLContext:
    """A context for all to share, since loading one takes 100 ms. Do not change it."""
    return _shared_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _shared_context(*_settings: str | None) -> ssl.SSLContext:
    return new_trusted_context()


def new_trusted_context() -> ssl.SSLContext:
    """Trusts the system's store, the public CAs, SSL_CERT_FILE and SSL_CERT_DIR together."""
    import certifi
    import httpx2

    context = httpx2.create_ssl_context(trust_env=False)
    context.load_verify_locations(certifi.where(), os.environ.get("SSL_CERT_DIR") or None)
    if file := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(file)
        except OSError:
            message = f"SSL_CERT_FILE names {file}, which holds no readable PEM certificate"
            raise Refused(Problem(message, "Correct the variable, or unset it.")) from None
    return context


def load_tls(context: ssl.SSLContext, tls: Tls, base: Path) -> ssl.SSLContext:
    """Adds a private CA and a client certificate. A ValueError names the key at fault."""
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
