"""The system's Chromium and Firefox, driven by Playwright."""

import os
import shlex
import shutil
import sys
from pathlib import Path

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
_FIREFOX_OFF_THE_NETWORK = {"network.dns.disabled": True, "network.proxy.type": 0}
NO_FIREFOX = "no Firefox was found: put firefox-esr on PATH, or name one in ANEK_FIREFOX"
NO_CHROMIUM = "no Chromium was found: put one on PATH, or name it in ANEK_CHROMIUM"


def find_chromium():
    named = os.environ.get("ANEK_CHROMIUM")
    return next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=_OFF_THE_NETWORK)


def find_firefox():
    return shutil.which(os.environ.get("ANEK_FIREFOX", "firefox-esr"))


def launch_firefox(playwright, folder):
    """The system's own build, over WebDriver BiDi. `folder` takes the script that starts it."""
    words = [sys.executable, str(Path(__file__).with_name("firefox_relay.py")), find_firefox()]
    script = folder / "firefox"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    script.chmod(0o700)
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=script, firefox_user_prefs=_FIREFOX_OFF_THE_NETWORK
    )
