import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anek.errors import Refused
from anek.logs.labelled import read_labelled
from anek.logs.reading import ColumnFlags, read_log, rows

# Each was made by the tool's own SDK or server, from the same two chats.
SAMPLES = Path(__file__).parents[1] / "fixtures/logs"
CHATS = [
    [
        ("I want a refund", ["What is the order number?"], []),
        ("A-1093", ["Done, your refund is on its way."], ["refund"]),
    ],
    [("Where is my invoice?", ["It is under Billing."], [])],
]
PAIR = [[("Where is it, please?", ["On its way."], [])]]
ASK, TELL = PAIR[0][0][0], PAIR[0][0][1][0]
MESSAGES = [{"role": "user", "content": ASK}, {"role": "assistant", "content": TELL}]
INTERCOM = {
    "source": {"body": f"<p>{ASK}</p>", "author": {"type": "lead"}},
    "conversation_parts": {
        "conversation_parts": [
            {"part_type": "note", "body": "<p>Rude.</p>", "author": {"type": "admin"}},
            {"part_type": "comment", "body": f"<p>{TELL}</p>", "author": {"type": "bot"}},
        ]
    },
}
ZENDESK = [
    {"type": "chat.memberjoin", "name": "Ana"},
    {"type": "chat.msg", "sender_type": "Visitor", "msg": ASK},
    {"type": "chat.msg", "sender_type": "Agent", "msg": TELL},
]


def told(log):
    assert log.problems == []
    chats = [[(t.text, t.replies, [c.name for c in t.calls]) for t in c.turns] for c in log.chats]
    return sorted(chats)


def read(project, name, text, **flags):
    return read_log([project.write(name, text.encode())], ColumnFlags(**flags))


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("[lo]*")), ids=lambda path: path.name)
def test_every_tracing_tool_gives_the_same_chats(sample):
    assert told(read_log([sample])) == CHATS


def test_a_csv_export_of_langfuse_holds_json_in_its_cells(project):
    data = json.loads((SAMPLES / "langfuse_observations.json").read_text())["data"]
    writer = csv.DictWriter(text := io.StringIO(), sorted({key for row in data for key in row}))
    writer.writeheader()
    writer.writerows(data)
    assert told(read(project, "export.csv", text.getvalue())) == CHATS


def test_rasa_gives_intents_and_custom_actions_but_no_payloads(project):
    trackers = json.loads((SAMPLES / "rasa_trackers.json").read_text())
    events = [{"sender_id": t["sender_id"]} | event for t in trackers for event in t["events"]]
    log = read_log([SAMPLES / "rasa_trackers.json"])
    assert told(log)[0][0] == ("my name is Ana", ["Welcome, Ana."], ["action_ask_model"])
    assert [(t.text, t.intent) for t in log.chats[0].turns[2:]] == [("menu", "menu"), ("", None)]
    assert told(read(project, "broker.jsonl", "\n".join(map(json.dumps, events)))) == told(log)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f'Session ID,Role,Text\n1,Customer,"{ASK}"\n1,Bot,{TELL}\n'),
        ("a.csv", f"\ufeffExport of May\r\n\r\nwho;message\r\nuser;{ASK}\r\n;\r\nbot;{TELL}\r\n"),
        ("a.tsv", f"is_bot\tbody\nFALSE\t{ASK}\nTRUE\t{TELL}\n"),
        ("a.csv", f'Question,Answer\n"{ASK}",{TELL}\n'),
        ("a.csv", f'id,transcript\n1,"Customer: {ASK}\nAgent: {TELL}"\n'),
        ("a.csv", f'chat_id,timestamp,direction,text\n1,9,outbound,{TELL}\n1,8,inbound,"{ASK}"\n'),
        ("a.jsonl", json.dumps({"messages": [{"role": "system", "content": "Hi"}, *MESSAGES]})),
        ("a.jsonl", json.dumps(MESSAGES) + "\n"),
        ("a.json", json.dumps({"conversations": [{"id": 1, "messages": MESSAGES}]}, indent=1)),
        ("a.json", json.dumps({"data": MESSAGES, "meta": {"page": 1}})),
        ("a.jsonl", json.dumps({"message": {"text": ASK}, "reply": TELL})),
        ("a.jsonl", json.dumps({"messages": MESSAGES[:1], "choices": [{"message": MESSAGES[1]}]})),
        ("a.csv", f',customer_query,bot_answer\n7,"{ASK}",{TELL}\n'),
        ("a.csv", f'role,text\nuser,"{ASK}"\nAcme Bot,{TELL}\n'),
        ("a.txt", f"User: {ASK}\nBot: {TELL}\n"),
        ("a.txt", f"Chat of 4 May\n(10:02 AM) Visitor 7: {ASK}\n(10:03 AM) Bot: {TELL}\n"),
        ("a.log", f"2027-01-04 10:02:07 INFO user: {ASK}\n2027-01-04 10:02:09 INFO bot: {TELL}\n"),
        ("a.txt", f"role\ttext\nuser\t{ASK}\nbot\t{TELL}\n"),
        ("a.csv", f'id, role, text\n1, user, "{ASK}"\n1, bot, {TELL}\n'),
        ("a.csv", f'chat_id,role,text,tools\n1,user,"{ASK}",NULL\n,bot,{TELL},NULL\n'),
        ("a.csv", f'sender,recipient,text\nuser,bot,"{ASK}"\nbot,user,{TELL}\n'),
        ("a.csv", f'Direction,Body\ninbound,"{ASK}"\noutbound-api,{TELL}\n'),
        ("a.csv", f'SessionID,ChatTranscript\n1,"User says: {ASK}; Bot says: {TELL};"\n'),
        ("a.csv", f'id,messages\n1,"{MESSAGES}"\n'),
        ("a.json", json.dumps({"question": {"0": ASK}, "answer": {"0": TELL}})),
        ("a.json", json.dumps({"queryResult": {"queryText": ASK, "fulfillmentText": TELL}})),
        ("a.json", json.dumps({"inputTranscript": ASK, "messages": [{"content": TELL}]})),
        ("a.json", json.dumps({"inputs": {"question": ASK}, "outputs": {"answer": TELL}})),
        ("a.json", json.dumps({"conversations": [INTERCOM]})),
        ("a.json", json.dumps({"chats": [{"history": ZENDESK}]})),
        ("a.jsonl", json.dumps({"id": 1, "history": MESSAGES})),
        (
            "a.jsonl",
            json.dumps(
                {"turns": [MESSAGES[0], {"role": "assistant", "content": None}, MESSAGES[1]]}
            ),
        ),
        (
            "a.jsonl",
            json.dumps(
                {"turns": [{"from": "human", "value": ASK}, {"from": "gpt", "value": TELL}]}
            ),
        ),
        ("a.jsonl", json.dumps({"turns": [MESSAGES[0], {"speaker": "SYSTEM", "utterance": TELL}]})),
        (
            "a.jsonl",
            json.dumps({"turns": [MESSAGES[0], {"sender": {"type": "bot"}, "text": TELL}]}),
        ),
        ("a.jsonl", json.dumps({"history": MESSAGES[::-1], "question": ASK, "answer": TELL})),
    ],
)
def test_every_layout_gives_the_same_chat(project, name, text):
    assert told(read(project, name, text)) == PAIR


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f"message\n{ASK}\nagent\n"),
        ("a.csv", f"{ASK}\nagent\n"),
        ("a.txt", f"{ASK}\n\nagent"),
        ("a.json", json.dumps([ASK, "agent"], indent=1)),
    ],
)
def test_a_single_column_is_all_from_users(project, name, text):
    assert told(read(project, name, text)) == [[(ASK, [], [])], [("agent", [], [])]]


def test_tool_results_in_a_users_message_are_not_the_users_words(project):
    messages = [
        {"role": "user", "content": [{"type": "text", "text": ASK}, {"type": "image"}]},
        {"role": "assistant", "content": [{"type": "tool_use", "name": "find", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "found"}]},
        MESSAGES[1],
    ]
    log = read(project, "a.jsonl", json.dumps({"messages": messages}))
    assert told(log) == [[(ASK, [TELL], ["find"])]]


def test_gemini_and_rows_of_tools_name_their_calls(project):
    parts = [{"functionCall": {"name": "find", "args": {}}}, {"text": TELL}]
    contents = [{"role": "user", "parts": [{"text": ASK}]}, {"role": "model", "parts": parts}]
    table = f'role,text,tool_name\nuser,"{ASK}",\ntool,found,find\nbot,{TELL},\n'
    for name, text in (("a.jsonl", json.dumps({"contents": contents})), ("a.csv", table)):
        assert told(read(project, name, text)) == [[(ASK, [TELL], ["find"])]]


def test_conversations_by_their_ids(project):
    assert told(read(project, "a.json", json.dumps({"c1": MESSAGES, "c2": MESSAGES}))) == PAIR * 2


@pytest.mark.parametrize("column", ["conv_id", "user_id"])
def test_interleaved_rows_find_their_chat(project, column):
    rows = [json.dumps({column: chat} | message) for message in MESSAGES for chat in "ab"]
    assert told(read(project, "a.jsonl", "\n".join(rows))) == PAIR * 2


def test_with_no_ids_an_answer_stays_with_its_question(project):
    text = "role,text\nuser,refund\nbot,Which one?\nuser,the blue\nbot,Done.\nuser,invoice\n"
    assert [len(chat.turns) for chat in read(project, "a.csv", text).chats] == [2, 1]


def test_speakers_under_the_logs_own_names_are_not_all_taken_for_users(project):
    rows = (f'{chat},shopper,"{ASK}"\n{chat},Helpy,{TELL}\n' for chat in "12")
    text = "session,party,text\n" + "".join(rows)
    with pytest.raises(Refused, match="--role-column party"):
        read(project, "a.csv", text)
    flags = {"role_column": "party", "user_role": ["shopper"]}
    assert told(read(project, "a.csv", text, **flags)) == PAIR * 2
    turns = [{"sender": "shopper", "text": ASK}, {"sender": "Helpy", "text": TELL}]
    listed = json.dumps({"turns": turns})
    assert told(read(project, "a.jsonl", listed, user_role=["shopper"])) == PAIR


def test_a_transcript_under_peoples_names_asks_who_the_agent_is(project):
    text = f"12/01/27, 10:00 - Ana Ruiz: {ASK}\n12/01/27, 10:01 - Acme: On its\nway.\n"
    assert read(project, "a.txt", text).has_unknown_roles
    assert told(read(project, "a.txt", text, agent_role=["Acme"])) == [
        [(ASK, ["On its\nway."], [])]
    ]


def test_staff_who_are_called_users_are_not_taken_for_customers(project):
    text = f'role,text\ncontact,"{ASK}"\nuser,{TELL}\n'
    with pytest.raises(Refused, match="--user-role contact"):
        read(project, "a.csv", text)
    assert told(read(project, "a.csv", text, user_role=["contact"])) == PAIR


@pytest.mark.parametrize(
    ("late", "early"),
    [("2027-01-04 13:02", "2027-01-04 09:00"), ("1/4/2027 1:02 PM", "1/4/2027 9:00 AM")],
)
def test_the_newest_row_may_come_first(project, late, early):
    text = f"1,{late},bot,d\n1,{late},user,c\n1,{early},bot,b\n1,{early},user,a\n"
    log = read(project, "a.csv", "chat_id,time,role,text\n" + text)
    assert told(log) == [[("a", ["b"], []), ("c", ["d"], [])]]


def test_unicode_text_from_excel(project):
    text = f"Role\tText\r\nUser\t{ASK}\r\nBot\t{TELL}\r\n"
    assert told(read_log([project.write("a.txt", text.encode("utf-16"))])) == PAIR


def test_a_compressed_log_that_is_cut_off_keeps_its_rows(project):
    whole = gzip.compress(b"".join(b"where is order %d\n" % number for number in range(20_000)))
    log = read_log([project.write("a.txt.gz", whole[:-2000])])
    assert log.bad_rows == 1
    assert len(log.chats) > 15_000


def test_a_folder_and_gzip_are_read(project):
    project.write("logs/day/1.jsonl.gz", gzip.compress(json.dumps({"turns": MESSAGES}).encode()))
    assert told(read_log([Path("logs")])) == PAIR


def test_an_ambiguous_column_asks_for_its_flag(project):
    text = f'text,message,from\n"{ASK}",x,ana\n{TELL},y,Helper\n'
    with pytest.raises(Refused, match="--text-column text"):
        read(project, "a.csv", text)
    assert read(project, "a.csv", text, text_column="Text").has_unknown_roles
    assert told(read(project, "a.csv", text, text_column="Text", agent_role=["helper"])) == PAIR


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.jsonl", b'{"text": "hello"}', b'{"text": "oops'),
        ("a.jsonl", b'{"text": "hello"}', b'{"text": "caf\xe9"}'),
        ("a.jsonl", b'{"text": "hello"}', b'{"messages": [{"role": "user", "content": "a"}, 5]}'),
        ("a.jsonl", b'{"text": "hello"}', b'{"other": 1}'),
        ("a.csv", b"1,hello", b"1,hello,there"),
        ("a.csv", b"1,hello", b'1,"never closed'),
    ],
)
def test_a_bad_row_is_located_and_stops_nothing(project, name, good, bad):
    first = b"id,text" if name == "a.csv" else b""
    log = read_log([project.write(name, b"\n".join([first, good, bad, good, good]))])
    assert (len(log.chats), log.bad_rows, log.problems[0].line) == (3, 1, 3)


@pytest.mark.parametrize("wrap", [list, lambda items: {"meta": {"tags": ["a"]}, "data": items}])
def test_a_document_too_large_to_hold_is_streamed(project, monkeypatch, wrap):
    monkeypatch.setattr(rows, "MAX_ROW_LENGTH", 1000)
    log = read(project, "a.json", json.dumps(wrap([{"messages": MESSAGES}] * 30)))
    assert told(log) == PAIR * 30


def test_a_sample_is_seeded_and_keeps_interleaved_chats_whole(project):
    lines = [{"chat_id": chat} | message for message in MESSAGES for chat in range(200)]
    path = project.write("a.jsonl", "\n".join(map(json.dumps, lines)))

    def drawn(seed):
        log = read_log([path], sample=20, seed=seed)
        assert (told(log), log.sampled_share) == (PAIR * 20, 0.1)
        return [chat.line for chat in log.chats]

    assert drawn(0) == drawn(0) != drawn(1)


KEYS = "role content text messages type attributes traceId input output run_type inputs sender_id "
KEYS += "events event data parts tool_calls reply intent tools chat_id timestamp id observations"
JSON = st.recursive(
    st.sampled_from([None, 1, True, "", "user", "bot", "tool", "hello", '{"a": 1}']),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=14,
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(row=JSON)
def test_no_row_breaks_the_reader_or_costs_its_neighbours(project, row):
    lines = [{"messages": MESSAGES}, row, {"messages": MESSAGES}]
    try:
        log = read(project, "a.jsonl", "\n".join(map(json.dumps, lines)))
    except Refused as refusal:
        assert "-column" in str(refusal)
    else:
        turns = [turn for chat in log.chats for turn in chat.turns]
        assert [turn.line for turn in turns if turn.text == ASK] == [1, 3]
        assert all(isinstance(text, str) for t in turns for text in (t.text, *t.replies))


def test_labelled_conversations_may_be_a_json_list_or_a_csv(project):
    cases = [{"goal": "Find", "success": success, "turns": MESSAGES} for success in (True, False)]
    project.write("a.json", json.dumps(cases, indent=2))
    project.write("a.csv", f"Criterion,Holds,User,Reply\nKind,yes,Hi,{TELL}\nKind,no,,{TELL}\n")
    for name in ("a.json", "a.csv"):
        found = [(case.passed, case.turns[0].reply) for case in read_labelled(Path(name))]
        assert found == [(True, TELL), (False, TELL)]


@pytest.mark.parametrize("role", ["user", "agent"])
def test_a_turn_whose_text_is_under_an_unknown_key_is_not_judged_as_silence(project, role):
    case = {"goal": "Book", "success": True, "turns": [*MESSAGES, {"role": role, "said": "Bye"}]}
    with pytest.raises(Refused, match=f'labels.jsonl:1: a turn of the {role} has no "text"'):
        read_labelled(project.write("labels.jsonl", json.dumps(case)))
