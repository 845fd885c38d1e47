"""Which certificates are trusted, on every connection that anek makes."""

import os
import ssl
from functools import cache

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
