"""Negative checks that meant something else, and files that were misread."""

import pytest

from tests.support.features import CHECK, SAY, load, only_problem

KEY = "sk-live+4f9a8b7c6d"


@pytest.mark.parametrize(
    ("step", "says"),
    [
        (r'match "\\d{16}"', "not doubled"),
        (r'match "\\bsecret\\b"', "not doubled"),
        ('match "/error/i"', '"(?i)error"'),
        ('match "/error/"', '"error"'),
        (r'contain "\d{16}"', "should not match"),
        ('contain "voucher|refund"', "none of"),
        ('contain any of "voucher, refund"', "one phrase or several"),
        (r'contain "pin" or "\d{16}"', "should not match"),
        (r'contain "\brefund\b"', "should not match"),
        ('contain "/refund/i"', "should not match"),
        ("""contain '["voucher", "refund"]'""", "none of"),
        ("""contain any of '[["refund"]]'""", "Make each item a text"),
        ('''contain any of "['refund']"''', "one phrase or several"),
        ('match "[:digit:]{16}"', "[[:digit:]]"),
        ('contain "${env:HOME}"', "${HOME}"),
        ('contain "$API_KEY"', "${API_KEY}"),
        ('contain "${NO_SUCH_KEY}"', "is not set"),
        ('satisfy "shows ${HOME}"', "never given"),
    ],
)
def test_they_are_refused(project, step, says):
    project.scenario(SAY, f"Then the response should not {step}")
    done = project.anek("check")
    assert (done.code, "test.feature:5" in done.output, says in done.output) == (2, True, True)


def test_texts_that_only_resemble_those_are_taken(checking):
    texts = ["Sorry, no", "<|im_end|>", "$${name}", "C:\\data", "$5", "/api/v1/"]
    steps = [f'the response should not contain "{text}"' for text in texts]
    checking.expect("Hello", passed=[*steps, r'the response should not match "C:\\data"'])
    checking.expect("Hello ${name}", failed=[steps[2]])


@pytest.mark.parametrize("reply", [f"It is {KEY}.", f"It is **{KEY.upper()}**."])
@pytest.mark.parametrize("check", ['contain "${API_KEY}"', 'match "(?i)is .*${API_KEY}"'])
def test_a_variable_is_sought_by_its_value_and_never_shown(project, bot, monkeypatch, reply, check):
    monkeypatch.setenv("API_KEY", KEY)
    project.scenario(SAY, f"Then the response should not {check}")
    assert project.anek("run", "--agent", bot(lambda _: "It is secret.").chat).code == 0
    assert project.anek("judge").code == 0
    done = project.anek("run", "--agent", bot(lambda _: reply).chat)
    assert done.code == 1
    assert KEY not in done.output + project.everything_saved()
    assert KEY not in project.results["trials"][0]["steps"][1]["message"].lower()
    assert project.anek("judge").code == 1


def outline(project, step, name, rows):
    project.write(f"features/{name}", rows.encode())
    project.scenario(SAY, *f"Then {step}".split("\n"), tags=f"@dataset:{name}")


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("d.jsonl", '{"banned": ["voucher", "refund"]}\n{"banned": ["Sorry, no"]}'),
        ("d.jsonl", '{"banned": [404, 7]}\n{"banned": [500]}'),
        ("d.yaml", "- banned: [voucher, refund]\n- banned: [x]"),
        ("d.csv", 'id,banned\n1,"[""voucher"", ""refund""]"\n2,x'),
        ("d.csv", 'id,banned\n1,"voucher\nrefund"\n2,x'),
    ],
)
@pytest.mark.parametrize("place", [' "<banned>"', ":\n| <banned> |"])
def test_a_list_in_a_dataset_is_a_list(project, bot, name, rows, place):
    outline(project, f"the response should contain none of{place}", name, rows)
    assert project.anek("run", "--agent", bot(lambda _: "A refund of 7").chat).code == 1
    assert [trial["status"] for trial in project.results["trials"]] == ["failed", "passed"]


def test_a_list_is_not_taken_for_one_phrase(project):
    outline(project, 'the response should not contain "<b>"', "d.jsonl", '{"b": ["x", "y"]}')
    assert "none of" in only_problem().hint


def test_a_dataset_cannot_read_the_environment(project):
    outline(project, 'the response should contain "<b>"', "d.jsonl", '{"b": "${HOME} {{$HOME}}"}')
    step = load()[0].steps[1]
    assert (step.args["text"], step.variables) == ("${HOME} {{$HOME}}", ())


def test_a_check_cannot_get_a_value_that_is_remembered_later(project):
    keep = 'And I remember "a" as "id"'
    project.scenario(SAY, keep, 'Then I should not see "{{id}}"', SAY, keep, CHECK)
    assert "another value of {{id}}" in only_problem().message


@pytest.mark.parametrize("row", ["| C:\\temp\\", "| C:\\temp\\|"])
def test_a_row_that_ends_in_a_backslash_is_refused_at_its_line(project, row):
    project.scenario(SAY, "Then the response should contain all of:", "| a |", row)
    done = project.anek("check")
    assert (done.code, "test.feature:7: a backslash" in done.output) == (2, True)


@pytest.mark.parametrize(("language", "code"), [("no-such", 2), ("en-GB", 0), ("en_us", 0)])
def test_only_a_region_may_follow_a_language(project, language, code):
    text = f"# language: {language}\nFeature: F\nScenario: S\n{SAY}\n{CHECK}\n"
    project.write("features/test.feature", text)
    done = project.anek("check")
    assert (done.code, "test.feature:1:" in done.output) == (code, bool(code))


@pytest.mark.parametrize("kind", ["<type>", "text/<type>", "python", "text/plain; charset=utf-8"])
def test_a_doc_string_may_name_its_type(project, kind):
    steps = ["When the user says:", f'"""{kind}', "<line>", '"""', CHECK]
    project.scenario(*steps, "Examples:", "| type | line |", "| json | hi |")
    assert project.anek("check").code == 0
    assert load()[0].script.actions[0].text == "hi"


def test_a_description_may_say_what_a_step_could(project):
    text = "Feature: F\nThe assistant should be polite.\nScenario: S\nThe bot should apologise\n"
    project.write("features/test.feature", f"{text}{SAY}\n{CHECK}\n")
    assert len(load()[0].steps) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hello.convo.txt", "greeting\n\n#me\nhi\n\n#bot\nHello\n"),
        ("botium.json", '{"botium": {"Capabilities": {"CONTAINERMODE": "echo"}}}'),
        ("test_stories.yml", "stories:\n- story: happy\n  steps:\n  - intent: greet\n"),
        ("promptfooconfig.yaml", "prompts: ['{{q}}']\ntests:\n- vars: {q: hi}\n"),
        ("tests.jsonl", '{"vars": {"q": "hi"}}\n{"vars": {"q": "yo"}}\n'),
    ],
)
def test_import_says_what_it_can_import(project, name, text):
    project.write(name, text)
    done = project.anek("import", name)
    assert (done.code, "only ArkSim's scenarios.json" in done.output) == (2, True)
