"""The system's Chromium, driven by Playwright."""

import os
import shutil

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_OFF_THE_NETWORK = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
NO_CHROMIUM = "no Chromium was found: put one on PATH, or name it in ANEK_CHROMIUM"


def find_chromium():
    named = os.environ.get("ANEK_CHROMIUM")
    return next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=_OFF_THE_NETWORK)
