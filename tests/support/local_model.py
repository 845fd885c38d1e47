"""A real model on this machine, for the tests that opt in to one."""

import os
from dataclasses import dataclass

import httpx
import pytest


@dataclass
class LocalModel:
    url: str
    """The base of its Chat Completions API, which ends in /v1."""
    name: str

    @property
    def spec(self):
        return f"{self.name}@{self.url}"


def local_model():
    """The first model served at ANEK_TEST_LOCAL_MODEL. Skips the test when that is not set."""
    url = os.environ.get("ANEK_TEST_LOCAL_MODEL", "").rstrip("/")
    if not url:
        pytest.skip("set ANEK_TEST_LOCAL_MODEL to a local server's URL: see docs/models.md")
    url = url.removesuffix("/v1") + "/v1"
    listing = httpx.get(f"{url}/models", timeout=60).raise_for_status().json()
    return LocalModel(url, listing["data"][0]["id"])
