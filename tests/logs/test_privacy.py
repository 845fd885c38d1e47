import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.logs.privacy.scrubber import LogScrubber
from tests.support.model_server import ModelServer

PLANTED = [
    ("my email is {}", "zq.harlow@corp-mail.net"),
    ("mail {}", "zq at harlow dot net"),
    ("ring {}", "+44 7700 900461"),
    ("{} is my cell", "98201 73645"),
    ("charge {}", "5555 5555 5555 4444"),
    ("I mistyped {}", "4929-1837-4655-0193"),
    ("pay to {}", "GB82 WEST 1234 5698 7654 32"),
    ("for {}", "ACC-7741902"),
    ("about {}", "cus_Nf8s2LkQp"),
    ("I am {}", "omar_rossi_1241"),
    ("reservation {}", "IFOYYZ"),
    ("card ending in {}", "7334"),
    ("username: {}", "zqharlow"),
    ("ship to {}, Leeds", "221B Wexcombe Road"),
    ("postcode {}", "NW1 6XE"),
    ("born {}", "1986-03-14"),
    ("my name is {}", "zbigniew wojtaszek"),
    ("ask {} about it", "Margaret Okonkwo"),
    ("{} here, still no parcel", "oyelaran adebisi"),
    ("{}", "Harpreet Raghunathan"),
    ("callback pls, ask for {}", "niamh"),
    ("try {}", "amina dot yusuf at gmail dot com"),
    ("deliver to {} please", "88 rue des tanneurs"),
    ("the driver {} left it outside", "yusuf"),
    ("pls send 50 to {} again", "chipo"),
    ("THE TICKET IS FOR MR {}", "KOWALCZYK"),
    ("le dossier est au nom de mme {}", "boukhari"),
    ("перевод для {} не прошёл", "Кузнецова Артёма"),
    ("मेरा नाम {} है", "सुनीता चौहान"),
    ("שלום אני {}", "נועה ברקוביץ"),
    ("{}と申します", "佐々木"),
    ("我叫{}，快递还没到", "王晓梅"),
    ("{}입니다", "김도윤"),
    ("the other one is {}", "4539/1827/6604/3319"),
    ("電話は{}です", "０９０－４７２１－８８３６"),
    ("ring {}", "four one five eight three two seven"),
    ("verify with {}", "14.03.1986"),
    ("адрес {}", "ул. Ленина, д. 14"),
    ("bitte an {}", "Hauptstr 14"),
]


def scrubbed(*texts):
    return list(map(LogScrubber(texts).scrub, texts))


@pytest.mark.parametrize(("sentence", "value"), PLANTED)
def test_a_value_is_replaced_and_its_sentence_kept(sentence, value):
    [text] = scrubbed(sentence.format(value))
    assert re.fullmatch(sentence.format("(.+)"), text)
    assert value not in text
    assert not [part for part in re.findall(r"[^\W_]{5,}", value) if part in text]


def test_one_value_has_one_stand_in_however_it_is_typed():
    first, second, other = scrubbed("call 415-555-2671", "it is 4155552671", "call 415-555-9999")
    assert re.sub(r"\D", "", first) == re.sub(r"\D", "", second) != re.sub(r"\D", "", other)


def test_a_name_that_one_message_gives_away_is_replaced_in_all():
    alone, told = scrubbed("Wojtek here, still waiting", "my name is Wojtek")
    assert "Wojtek" not in alone
    assert alone.split()[0] == told.split()[-1]


def test_what_a_request_needs_is_kept():
    texts = (
        "Is the 78x60 Ortho still $15000, or Rs 12499 at 0% EMI on the 100-night trial?",
        "I ordered on 2027-01-04 and 03.01.2027, 2 days ago at 10:30. Will it reach India in May?",
        "My name is wrong on the bill and my password is not working. This is Ridiculous",
        "Fly me from London to Paris. im geting tired, its realy late and the wifi here is down",
        "I don't see the link to edit it. Will you mark the bill as paid? Which ATMs take AUD?",
        "soy cliente desde hace años y mi nombre está mal escrito",
        "paisa kat gaya lekin recharge nahi hua",
        "это ужасно, посылка не пришла вовремя",
        "请问黄金会员怎么续费",
    )
    assert scrubbed(*texts) == list(texts)


@given(
    digits=st.text("0123456789", min_size=7, max_size=19).filter(lambda d: "000" not in d),
    cuts=st.sets(st.sampled_from([3, 6, 9, 12])),
    gap=st.sampled_from(" -"),
    frame=st.sampled_from(["{}", "it is {}, thanks", "({})", "番号は{}です", "x={}&y=1"]),
)
def test_no_long_number_survives(digits, cuts, gap, frame):
    typed = "".join(gap * (at in cuts) + digit for at, digit in enumerate(digits))
    assert digits not in re.sub(r"\D", "", scrubbed(frame.format(typed))[0])


def test_unseen_characters_hide_nothing(project, write_log):
    log = write_log([{"text": "late again, my\xa0name\xa0is\xa0wojtek, zq\u200bhar@corp.net"}])
    [message] = json.loads(project.anek("coverage", log, "--json").stdout)["messages"]
    assert re.fullmatch(
        r"late again, my name is (?!wojtek)\w+, [a-z.]+@example.com", message["text"]
    )


def test_a_name_that_many_messages_hold_is_no_product():
    greetings = [f"Hi Mohammed, order {size} is late" for size in range(20)]
    asked = [f"does it pair with oticon model {size}" for size in range(20)]
    said = scrubbed(*greetings, *asked, "hi its oticon again")
    assert "Mohammed" not in " ".join(said)
    assert said[20:40] == asked


@pytest.mark.parametrize(
    "rows",
    [
        [{"customer_name": "Xochitl Q"}],
        [{"text": "my name is xochitl"}, {}],
        [{"text": "hi", "reply": "What is your name?"}, {"text": "xochitl"}, {}],
    ],
)
def test_a_name_that_the_log_gives_away_outside_a_request(project, write_log, rows):
    log = write_log({"chat_id": 1, "text": "what does xochitl owe?", "reply": ""} | r for r in rows)
    found = project.anek("coverage", log, "--json").stdout
    assert " owe?" in found
    assert "xochitl" not in found


def test_a_files_name_and_a_tickets_topic_leak_nothing(project, write_log):
    rows = [{"text": "where is it", "topic": "Refund for Margaret Okonkwo"}, {"other": 1}]
    found = project.anek("coverage", write_log(rows, "zq.harlow@corp.net.jsonl"), "--json").stdout
    assert "Refund for" in found
    assert not re.search("harlow|Okonkwo", found)


def test_nothing_planted_reaches_a_file_the_screen_or_a_model(project, write_log, closing):
    rows = [
        {
            "chat_id": value,
            "messages": [
                {"role": "user", "content": f"My parcel is late, {sentence.format(value)}"},
                {
                    "role": "agent",
                    "content": f"Is it {value}?",
                    "tool_calls": [{"name": "find", "arguments": value}],
                },
                {"role": "user", "content": value},
            ],
        }
        for sentence, value in PLANTED
    ]
    log = write_log([*rows, {"messages": [{"role": PLANTED[0][1], "content": "hello"}]}])
    named = {"name": "Late", "criterion": "", "goal": "", "knows": []}
    model = closing(ModelServer(lambda call: named))
    outputs = [
        project.anek("coverage", log, "-v", "--html", "page.html"),
        project.anek("coverage", log, "--json"),
        project.anek("draft", log, *model.flags),
    ]
    assert [each.code for each in outputs] == [0, 0, 0]
    assert model.calls
    files = [project.root / "page.html", *(project.root / "anek-drafts").iterdir()]
    everything = "\n".join(
        [
            *(each.output for each in outputs),
            *(file.read_text(encoding="utf-8") for file in files),
            *(json.dumps(call.body) for call in model.calls),
        ]
    )
    assert "My parcel is late" in everything
    assert [
        value for _, value in PLANTED if re.search(rf"\b{re.escape(value)}\b", everything)
    ] == []
