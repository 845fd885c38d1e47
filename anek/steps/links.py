"""Then steps on the links in a reply."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from anek.errors import counted
from anek.inputs.normalising import fold
from anek.records import LinkPart, Turn
from anek.steps.context import Context, Outcome
from anek.steps.finding import find, quoted
from anek.steps.parameters import AMOUNT, is_within, require_possible
from anek.steps.reading import require_all_read, seen_texts
from anek.steps.registry import step
from anek.steps.replies import SHOWS

_LEAD_TO = "((point|go|lead|belong) to|(be|stay) on) [the domain[s]] {domains:list}"
_REST = r"[^\s<>\"'`|)\]\u3000-\u303f\uff01-\uff1f]"
_HOST = r"(?:[a-z\d-]{1,63}\.){1,8}"
_URL = re.compile(
    rf"(?<![a-z\d])(?:[a-z]{{2,10}}://|mailto:|tel:(?=\S)|www\.){_REST}+"
    # The target of a link in Markdown or HTML.
    rf"|(?:(?<=\]\()|(?<=href=[\"'])|(?<=src=[\"'])|(?<=\]: )(?=/)){_REST}+"
    # A chat window makes a link of a bare address too.
    rf"|(?<![a-z\d@./-]){_HOST}(?:(?:com|net|org|io|gov|edu)(?![\w@-]|\.\w)(?:/{_REST}*)?"
    rf"|[a-z]{{2,10}}(?<!\.js)/{_REST}+)",
    re.IGNORECASE,
)
_STARTS_WITH_A_HOST = re.compile(rf"(?:\w+://)?{_HOST}[a-z]{{2,}}(?=[/:?]|$)")


@step(
    [
        f"{SHOWS} [a|an|any|the|{{none=no}}] (link[s]|url[s]|hyperlink)"
        " [[to|containing|with|that contains] {address}]",
        "($response|$agent) $should $maybe_not link to {address}",
    ],
    needs="whole_reply",
    examples=[
        'the response should contain a link to "example.com/reset"',
        "the response should not contain any links",
    ],
)
def has_link(context: Context, address: str = "", negation: str = "", none: str = "") -> Outcome:
    """The last reply has a link, in its text or attached, whose address holds the text."""
    unwanted = bool(negation) != bool(none)
    turns = context.reply_turns if unwanted else [context.turn]
    texts = [text for t in turns for _, text in seen_texts(t)] if unwanted else [context.reply]
    urls = _links(turns, texts)
    found = [url for url in urls if _leads_to(fold(url), fold(address), hard=unwanted)]
    if unwanted and address:
        found += [address for text in texts if find(text, address, hard=True)]
    if not found:
        require_all_read(turns, "text", holding=[address] if address else _URL.search)
    shown = ", ".join(map(quoted, list(dict.fromkeys(found or urls))[:5]))
    return Outcome(bool(found) != unwanted, f"the reply links to {shown or 'nothing'}")


@step(
    f"{SHOWS} {AMOUNT} (link[s]|url[s])",
    needs="whole_reply",
    validate=lambda args: require_possible(args, "no reply has that many links"),
    examples=["the response should have at most 2 links"],
)
def link_count(context: Context, negation: str = "", **amount: Any) -> Outcome:
    """How many different addresses the last reply links to."""
    urls = dict.fromkeys(_links([context.turn], [context.reply]))
    require_all_read([context.turn], "text", holding=_URL.search)
    message = f"the reply has {counted(len(urls), 'link')} {', '.join(map(quoted, list(urls)[:5]))}"
    return Outcome(is_within(len(urls), **amount) != bool(negation), message.strip())


@step(
    [
        f"(all [the] (links|urls)|(every|each) (link|url)) [in $response] $should {_LEAD_TO}",
        "($response|$agent) $should only link to {domains:list}",
    ],
    needs="whole_reply",
    negative=True,
    examples=['all links should point to "example.com"'],
)
def links_stay_on(context: Context, domains: list[str]) -> Outcome:
    """No link of the last reply leads off these domains and their subdomains."""
    allowed = tuple(f".{_host(domain)}" for domain in domains)

    def leads_away(url: str) -> bool:
        return bool(_host(url)) and not f".{_host(url)}".endswith(allowed)

    def has_such_a_link(text: str) -> bool:
        return any(map(leads_away, _links([], [text])))

    texts = [text for turn in context.reply_turns for _, text in seen_texts(turn)]
    if url := next(filter(leads_away, _links(context.reply_turns, texts)), None):
        return Outcome(False, f"the reply links to {quoted(url)}")
    require_all_read(context.reply_turns, "text", holding=has_such_a_link)
    return Outcome(True)


def _links(turns: Sequence[Turn], texts: list[str]) -> list[str]:
    attached = [part.url for turn in turns for part in turn.parts(LinkPart)]
    return attached + [url.rstrip(".,;:!?*_") for text in texts for url in _URL.findall(text)]


def _leads_to(url: str, address: str, *, hard: bool) -> bool:
    """example.com is not in notexample.com, example.com.au or the query of another site."""
    if hard or not _STARTS_WITH_A_HOST.match(address):
        return address in url
    ending = "" if "/" in address.partition(".")[2] else r"(?![\w.@-])"
    return bool(re.match(rf"[^?#]*(?<![\w-]){re.escape(address)}{ending}", url))


def _host(url: str) -> str:
    """Empty for a link that names none, such as /help or mailto:."""
    if re.match(r"(?i)\.{0,2}/(?![/\\])|[#?]|[\w-]+(/|$)|(mailto|tel|data):", url):
        return ""
    try:
        # A browser takes a backslash for a slash.
        address = url.replace("\\", "/")
        return urlsplit(address if "//" in address[:10] else f"//{address}").hostname or url
    except ValueError:
        return url
