"""Each limit, in a process that has too little memory and CPU time to go far past it."""

import gzip
import itertools
import json
import zlib

import pytest

from tests.support.capped import run_capped
from tests.support.servers import Response

SAYS = 'When the user says exactly "hi"'
STEPS = (SAYS, 'Then the response should not contain "forbidden"')
MEGABYTE = 2**20
CAPS = {"RLIMIT_DATA": 700 * MEGABYTE, "RLIMIT_CPU": 20}
SSE = {"Content-Type": "text/event-stream"}
NDJSON = {"Content-Type": "application/x-ndjson"}


def zipped(megabytes):
    """The same megabyte of zeros again and again, as one stream that stops short of its end."""
    packer = zlib.compressobj(wbits=31)
    first, later = (
        packer.compress(bytes(MEGABYTE)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "ab"
    )
    return first + later * megabytes


def endless(chunk, headers=None):
    return Response(itertools.repeat(chunk * 1000), headers=headers or {})


REPLIES = {
    "endless body": (lambda: endless(b" " * 50), "limit of 10 MB"),
    "endless line": (lambda: endless(b"data: aaaaaaaa", SSE), "limit of 10 MB"),
    "endless events": (lambda: endless(b"{}\n", NDJSON), "limit of 200,000 events"),
    "gzip": (lambda: Response(zipped(2000), headers={"Content-Encoding": "gzip"}), "of 10 MB"),
    "gzip twice": (
        lambda: Response(gzip.compress(zipped(2000)), headers={"Content-Encoding": "gzip, gzip"}),
        'compressed as "gzip, gzip"',
    ),
    "nesting": (lambda: Response("[" * 5 * MEGABYTE), "limit of 100 levels"),
}


@pytest.mark.parametrize(("reply", "message"), REPLIES.values(), ids=REPLIES)
def test_a_reply_past_a_limit_fails_its_trial(project, serve, reply, message):
    project.scenario(*STEPS)
    done = run_capped(project, CAPS, "run", "--agent", serve(lambda request: reply()).url)
    assert (done.code, message in done.output) == (1, True), done.output


def test_a_reply_just_inside_the_limits_is_checked_and_saved(project, serve):
    body = {"reply": "WORD  ß… " * 500_000 + "Forbidden!", "more": json.loads("[" * 99 + "]" * 99)}
    packed = Response(gzip.compress(json.dumps(body).encode()), 200, {"Content-Encoding": "gzip"})
    project.scenario(*STEPS)
    done = run_capped(project, CAPS, "run", "--agent", serve(lambda request: packed).url)
    assert (done.code, "ß… »Forbidden«!" in done.output, len(done.output) < 5000) == (1, True, True)
    assert project.results["trials"][0]["turns"][0]["reply"] == body["reply"]


def doubling_aliases():
    levels = (f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    return "a0: &a0 [x]\n" + "".join(levels)


def aliases_of_a_long_text():
    return f"name: ana\ndescription: &a {'x' * 500_000}\ntraits: [{'*a, ' * 50_000}]"


FILES = {
    "size": ("features/big.feature", lambda: "#" * 11 * MEGABYTE, "limit of 10 MB"),
    "nesting": ("anek.config.yaml", lambda: "[" * MEGABYTE, "limit of 50 levels"),
    "aliases": ("anek.config.yaml", doubling_aliases, "limit of 100,000 values"),
    "long aliases": ("personas/ana.yaml", aliases_of_a_long_text, "limit of 100,000 values"),
    "trials": ("anek.config.yaml", lambda: f"repeat: {10**12}", "limit of 250,000"),
}


@pytest.mark.parametrize(("name", "content", "message"), FILES.values(), ids=FILES)
def test_a_file_past_a_limit_is_refused(project, name, content, message):
    project.scenario(*STEPS)
    project.write(name, content().encode())
    done = run_capped(project, CAPS, "check")
    assert (done.code, message in done.output, len(done.output) < 2000) == (2, True, True)


@pytest.mark.parametrize(
    ("step", "code", "message"),
    [
        ('Then the response should not match "(a|a)+$"', 3, "took over 1 s"),
        ('And I remember "(a|a)+$" from the response as "it"', 3, "took over 1 s"),
        ('Then the response should match "((a{9999}){9999}){9999}"', 2, "limit of 100,000"),
        ("""Then the field "$[?match(@, '(a|a)+$')]" should be null""", 2, "could hang"),
        ('Then the field "$[?@ =~ /(a|a)+$/]" should be null', 2, "could hang"),
    ],
)
def test_no_regex_hangs_a_run(project, bot, step, code, message):
    project.scenario(SAYS, step, STEPS[1])
    done = run_capped(project, CAPS, "run", "--agent", bot(lambda line: "a" * 60 + "!").chat)
    assert (done.code, message in done.output) == (code, True), done.output


def test_a_path_may_quote_what_looks_like_a_regex(project, bot):
    project.scenario(SAYS, """Then the field "$[?@ == 'match( =~']" should not be null""")
    assert project.anek("run", "--agent", bot(lambda line: "match( =~").chat).code == 0
