import os
import subprocess
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from anek.errors import Refused, Unmeasured
from anek.voice.lock import Lock
from anek.voice.lock_format import LockEntry, LockKey, parse, render

HELLO, BYE = LockKey("ana@1", "hello", 1), LockKey("ana@1", "bye", 2)
TEXT = render({HELLO: LockEntry("hola"), BYE: LockEntry("adiós")})
AWKWARD = st.text(
    st.one_of(
        st.sampled_from('"\\\n\r\t #:-\x85\u2028\ufeff\0\xa0😭'), st.characters(codec="utf-8")
    )
)
KEYS = st.builds(
    LockKey,
    st.sampled_from(["ana@1", "zoë-2@f0"]),
    AWKWARD,
    st.integers(1, 12),
    st.sampled_from(["", "0123"]),
)


def said(text):
    return {key: entry.says for key, entry in parse(text, "anek.lock").items()}


def saved(path, wordings, **options):
    lock = Lock(path, **options)
    lock.append(wordings)
    lock.sort()
    return path.read_text(encoding="utf-8")


@given(st.dictionaries(KEYS, AWKWARD.filter(str.strip), max_size=5))
def test_any_text_makes_the_round_trip_and_the_file_is_plain_sorted_yaml(wordings):
    text = render({key: LockEntry(says) for key, says in wordings.items()})
    assert said(text) == wordings
    blocks = yaml.safe_load(text)["wordings"] or []
    as_yaml = [
        (LockKey(b["persona"], b["line"], b.get("repetition", 1), b.get("after", "")), b["says"])
        for b in blocks
    ]
    assert as_yaml == sorted(wordings.items())


@pytest.mark.parametrize(
    "edited",
    [
        TEXT.replace('"hola"', "hola"),
        TEXT.replace('"hola"', "“hola”"),
        TEXT.replace('"hola"', "|-\n    hola"),
        TEXT.replace("  repetition: 2\n", "").replace('"adiós"\n', '"adiós"\n\n  repetition: 2\n'),
        TEXT.replace("\n-", "\n  -")
        .replace("\n  l", "\n    l")
        .replace("\n  s", "\n    s")
        .replace("\n  r", "\n    r"),
        TEXT + TEXT[TEXT.index("- persona") :],
        "\ufeff" + TEXT.replace("\n", "\r\n").rstrip(),
        yaml.safe_dump(yaml.safe_load(TEXT)),
    ],
)
def test_hand_edits_read_the_same(project, edited):
    entries = Lock(project.write("anek.lock", edited.encode())).at_start
    assert {key: entry.says for key, entry in entries.items()} == said(TEXT)


@pytest.mark.parametrize(
    ("edited", "message"),
    [
        (TEXT + "<<<<<<< HEAD\n=======\n>>>>>>> other\n", "anek.lock:14: holds a merge conflict"),
        (TEXT + TEXT[TEXT.rindex("- p") :].replace("hola", "hey"), "14: .* line 11 .* two ways"),
        (TEXT.replace('"hola"', '"say "hola""'), "anek.lock:13: is not valid YAML"),
        (TEXT.replace('says: "hola"', 'sais: "hola"'), 'Did you mean "says"'),
        (TEXT.replace('"hola"', '""'), 'anek.lock:11: "says" is empty'),
        (TEXT.replace("format: 2", "format: 3\nnew: x"), "is in format 3"),
        (TEXT.replace("format: 2", ""), '"format" is missing'),
        (TEXT[:-4], "is not valid YAML"),
        ("just words", "key: value"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(edited, message):
    with pytest.raises(Refused, match=message):
        said(edited)


def test_saving_keeps_edits_and_comments_and_leaves_no_other_file(project):
    edited = TEXT.replace("- persona: ana@1\n  line", "# Chosen by us.\n- persona: ana@1\n  line")
    path = project.write("anek.lock", edited.replace('"hola"', "buenas").encode())
    text = saved(path, {LockKey("ana@1", "c", 1): "ce"})
    assert '# Chosen by us.\n- persona: ana@1\n  line: "hello"\n  says: "buenas"\n' in text
    assert (len(said(text)), text.count("# What each persona")) == (3, 1)
    assert [file.name for file in project.root.iterdir()] == ["anek.lock"]


def test_what_another_run_saved_first_stands_unless_this_one_is_fresh(project):
    path = project.root / "anek.lock"
    late = Lock(path)
    saved(path, {HELLO: "first"})
    late.append({HELLO: "second", BYE: "ciao"})
    late.sort()
    assert said(path.read_text()) == {HELLO: "first", BYE: "ciao"}
    assert said(saved(path, {HELLO: "new"}, replacing=True)) == {HELLO: "new", BYE: "ciao"}


def test_processes_that_save_at_once_lose_nothing(project):
    script = """if True:
        import sys, pathlib
        from anek.voice.lock import Lock, LockKey
        lock = Lock(pathlib.Path("anek.lock"))
        print(flush=True); input()
        for n in range(40):
            lock.append({LockKey(sys.argv[1] + "@1", str(n), 1): "x"})
            if n % 15 == 0:
                lock.sort()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    savers = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in "abc"]
    for saver in savers:
        saver.stdout.readline()
    for saver in savers:
        saver.stdin.write(b"\n")
        saver.stdin.close()
    assert [saver.wait() for saver in savers] == [0, 0, 0]
    assert len(said((project.root / "anek.lock").read_text())) == 120


def test_a_full_disk_leaves_the_file_whole_and_a_later_save_loses_nothing(project, monkeypatch):
    path = project.write("anek.lock", TEXT.encode())
    lock = Lock(path)

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(Unmeasured, match=r"anek\.lock cannot be written: No space"):
            lock.append({LockKey("ana@1", "c", 1): "ce"})
    assert (path.read_bytes(), list(project.root.iterdir())) == (TEXT.encode(), [path])
    lock.sort()
    assert len(said(path.read_text(encoding="utf-8"))) == 3


def test_a_file_that_broke_during_the_run_is_not_overwritten(project):
    lock = Lock(project.write("anek.lock", TEXT.encode()))
    path = project.write("anek.lock", b"<<<<<<< HEAD\n")
    with pytest.raises(Unmeasured, match="merge conflict"):
        lock.append({LockKey("ana@1", "c", 1): "ce"})
    assert path.read_bytes() == b"<<<<<<< HEAD\n"


def test_a_link_stays_a_link(project):
    target = project.write("shared/anek.lock", TEXT.encode())
    link = project.root / "anek.lock"
    link.symlink_to(target)
    saved(link, {LockKey("ana@1", "c", 1): "ce"})
    assert (link.is_symlink(), len(said(target.read_text(encoding="utf-8")))) == (True, 3)


@pytest.mark.parametrize(("replacing", "hello"), [(False, "hola"), (True, "buenas")])
def test_what_a_killed_run_appended_is_read_and_the_next_run_sorts_it(project, replacing, hello):
    path = project.write("anek.lock", yaml.safe_dump(yaml.safe_load(TEXT), indent=4).encode())
    lock, first = Lock(path, replacing=replacing), LockKey("ana@1", "a", 1)
    lock.append({HELLO: "buenas"})
    before = path.read_bytes(), path.stat().st_ino
    lock.append({first: "á"})
    assert (path.read_bytes()[: len(before[0])], path.stat().st_ino) == before
    expected = {first: "á", BYE: "adiós", HELLO: hello}
    assert said(path.read_text(encoding="utf-8")) == expected
    Lock(path).sort()
    entries = {key: LockEntry(says) for key, says in expected.items()}
    assert path.read_text(encoding="utf-8") == render(entries)
