"""Installs anek outside the checkout, in each way that users do. It needs a package index."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import time
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

pytestmark = pytest.mark.skipif(
    os.environ.get("ANEK_TEST_INSTALL") != "1",
    reason="set ANEK_TEST_INSTALL=1 to build and install",
)

ROOT = Path(__file__).parents[2]
MOST_MEGABYTES = 115
BUNDLED = ("personas", "features", "rubrics", "testbed")
PRIVATE = (
    *(".env", "anek.config.yaml", "notes.txt", "testbed/.env"),
    *("anek-results/run.json", "examples/agents/anek-results/run.json"),
)
# Text that is read or written in the locale's encoding is an error, and that encoding is ASCII.
UNFORGIVING = {
    "LC_ALL": "C",
    "PYTHONUTF8": "0",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONWARNDEFAULTENCODING": "1",
    "PYTHONWARNINGS": "error::EncodingWarning",
    "PYTHONPATH": "",
}


def call(*words, cwd, env=None):
    done = subprocess.run(words, cwd=cwd, env=os.environ | (env or {}), capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode()


@contextmanager
def serving(*words, cwd):
    env = os.environ | UNFORGIVING
    with subprocess.Popen(words, cwd=cwd, env=env, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()


def copy_checkout(source):
    """A repository of the files as they are now, with a developer's own files lying in it."""
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    files = {name for name in listed.split("\0") if (ROOT / name).is_file()}
    for name in (*files, *PRIVATE):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
    for name in files:
        shutil.copy(ROOT / name, source / name)
    call("git", "init", cwd=source)
    call("git", "add", ".", cwd=source)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    call("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "All", cwd=source)
    for name in PRIVATE:
        (source / name).write_bytes(b"private")
    return files


def check_contents(wheel, sdist, files):
    wanted = {name for name in files if name.startswith("anek/")}
    wanted |= {f"anek/_bundled/{name}" for name in files if name.partition("/")[0] in BUNDLED}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted
        assert any(name.endswith("/LICENSE") for name in archive.namelist())
    with tarfile.open(sdist) as archive:
        assert {name.partition("/")[2] for name in archive.getnames()} - files == {"PKG-INFO"}


def wait_for(url):
    for _ in range(600):
        with suppress(httpx.TransportError):
            return httpx.get(url).raise_for_status()
        time.sleep(0.1)
    pytest.fail(f"{url} never answered")


def use_as_a_newcomer(scripts, folder):
    def anek(*words, cwd=folder):
        return call(scripts / "anek", *words, cwd=cwd, env=UNFORGIVING)

    folder.mkdir()
    assert "maria_garcia" in anek("demo")
    anek("init")
    assert "Passed" in anek("run", "--junit=a.xml", "--csv=a.csv", "--markdown=a.md")
    assert list(folder.glob("anek-results/*/report.html"))

    with serving(scripts / "anek", "ui", "--port=0", "--no-open", cwd=folder) as ui:
        link = re.search(r"http://\S+", ui.stdout.readline().decode())[0]
        page = httpx.get(link, follow_redirects=True, timeout=60).raise_for_status().text
    assert "<style" in page
    assert "<script" in page

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    [bundled] = scripts.parent.glob("**/site-packages/anek/_bundled")
    with serving(scripts / "python", "-m", "anek.testbed.agent", f"--port={port}", cwd=folder):
        wait_for(f"http://127.0.0.1:{port}/health")
        agent = f"--agent=http://127.0.0.1:{port}/chat"
        plain = ("--personas=neutral_baseline", "--tags=not @judged", "--offline", "--no-save")
        assert "Passed" in anek("run", agent, *plain, cwd=bundled)
        anek("check", agent, cwd=bundled)


def test_a_wheel_a_git_url_and_a_folder_each_give_a_working_anek(tmp_path):
    source, scripts = tmp_path / "source", tmp_path / "venv" / "bin"
    files = copy_checkout(source)
    # This builds the wheel from the sdist, and so tests both.
    call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", cwd=source)
    [wheel], [sdist] = tmp_path.glob("dist/*.whl"), tmp_path.glob("dist/*.tar.gz")
    check_contents(wheel, sdist, files)

    call(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    pip = (scripts / "python", "-m", "pip")
    for number, origin in enumerate((wheel, f"git+{source.as_uri()}", ".[testbed]")):
        call(*pip, "install", origin, cwd=source)
        use_as_a_newcomer(scripts, tmp_path / f"project-{number}")
        call(*pip, "uninstall", "--yes", "anek", cwd=tmp_path)


def test_a_core_install_is_small(tmp_path):
    """Space on disk, as `du -sm` counts it, with the bytecode that pip writes."""
    copy_checkout(tmp_path / "source")
    call(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    pip = (tmp_path / "venv" / "bin" / "python", "-m", "pip")
    call(*pip, "install", "./source", cwd=tmp_path, env={"PYTHONPATH": ""})
    call(*pip, "uninstall", "--yes", "pip", "setuptools", cwd=tmp_path)
    blocks = sum(path.lstat().st_blocks for path in (tmp_path / "venv").rglob("*"))
    assert blocks * 512 / 2**20 <= MOST_MEGABYTES
