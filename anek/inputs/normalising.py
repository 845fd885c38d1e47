"""Brings text to one spelling, so that checks compare what is said and not how it is typed."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_INVISIBLE = (
    "\u00ad\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e"
    "\u2060\u2061\u2062\u2063\u2064\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"
)
_STRAIGHT = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛ʼ′´", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–—―−", "-"),
        **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
        **dict.fromkeys(_INVISIBLE, ""),
        "…": "...",
    }
)
_SPACES = re.compile(r"\s+")
_MARKUP = re.compile(r"[*_`~\[<&\\|]|^ *[#>+-]", re.MULTILINE)
# The parser holds many times the size of its input, so a long text is given to it in pieces.
_PIECE = re.compile(r".{1,20000}[^\n]{0,2000}", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")
_BREAKING_TAG = re.compile(r"</?(?:br|p|div|li|tr|td|th|h\d)\b[^<>]*>", re.IGNORECASE)
_LOOSE_MARKS = re.compile(r"[*`~]+|(?<![^\W_])_+|_+(?![^\W_])")
_NUMBER = re.compile(r"\d{1,3}(?>(?: \d{3})+)(?:[.,]\d+)?(?!\d)|\d+(?:[.,'٫٬]\d+)*")
_LEFTOVER_BOLD = re.compile(r"(?<!\d)\*\*([^*\n]{1,200})\*\*")
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff"
_OPTIONAL = re.compile(
    # Terminal colours, and characters that show as nothing.
    r"\x1b\[[\d;]{0,30}m|[\x00-\x08\x0e-\x1f\x7f\u034f\ufe00-\ufe0f\U000e0000-\U000e01ef]"
    # Hebrew and Arabic vowel marks, and the Arabic stretch.
    r"|[\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0670\u0640]"
    rf"|(?<=[:=$€£¥₹]) | (?=[:=%€])|(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])"
)
_ACCENTS = re.compile(r"(?<=[a-zα-ω])[\u0300-\u036f]+")
_SEPARATOR = re.compile(r"\D")
_LONG_NUMBER = re.compile(r"[+(]*\d(?:[ ()./-]{0,2}\d){6,}")


def straighten(text: str) -> str:
    """Plain quotes, dashes and spaces, and no invisible characters."""
    return text if text.isascii() else text.translate(_STRAIGHT)


def is_blank(text: str) -> bool:
    return not straighten(text).strip()


def fold(text: str, *, keep_case: bool = False, strip: bool = True) -> str:
    """One spelling, whatever the case, quotes, dashes, spacing and Unicode form."""
    text = _SPACES.sub(" ", unicodedata.normalize("NFKC", straighten(text)))
    # Casefolding turns the Turkish İ into i and a loose dot.
    text = text if keep_case else text.casefold().replace("i\u0307", "i")
    return text.strip() if strip else text


def letters_of(text: str) -> str:
    """Only the letters and digits, so `Order ID`, `order_id` and `orderId` are one name."""
    return "".join(c for c in fold(text) if unicodedata.category(c)[0] in "LNM") or fold(text)


@cache
def markdown_parser() -> "MarkdownIt":
    """Slow to import, so call it once before any agent is timed."""
    from markdown_it import MarkdownIt

    # Agents indent lists more often than they write code that way.
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")


def rendered(text: str) -> str:
    """The text as a chat window shows it: without the marks of Markdown or HTML."""
    if not _MARKUP.search(text):
        return text
    return "\n".join(map(_render, _PIECE.findall(text)))


@lru_cache(maxsize=16)
def _render(piece: str) -> str:
    return "".join(_shown(markdown_parser().parse(piece))).strip()


def _shown(tokens: "list[Token]") -> Iterator[str]:
    for token in tokens:
        if token.children:
            yield from _shown(token.children)
        elif token.type in ("html_inline", "html_block"):
            yield html.unescape(_TAG.sub("", _BREAKING_TAG.sub("\n", token.content)))
        elif token.type == "text":
            # CommonMark leaves the stars of `**Status: **approved`, and many chat windows do not.
            yield _LEFTOVER_BOLD.sub(r"\1", token.content)
        elif token.type == "list_item_open" and token.info:
            yield f"{token.info}{token.markup} "
        elif token.type in ("td_close", "th_close"):
            yield " "
        elif token.type.endswith(("break", "paragraph_close", "heading_close", "tr_close")):
            yield "\n"
        else:
            yield token.content


def without_marks(text: str) -> str:
    """Drops emphasis that Markdown leaves as it is, as in `*Status: *approved`."""
    return _LOOSE_MARKS.sub("", text)


def loosened(folded: str) -> str:
    """Without the escapes, marks and spaces that one writer puts in and another leaves out."""
    text = unquote(folded).casefold().replace("\\n", " ")
    return _OPTIONAL.sub("", text).replace("ё", "е").replace("ı", "i")


def without_accents(folded: str) -> str:
    """Of Latin and Greek letters, which people often type bare."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", folded)))


def plain_numbers(text: str) -> str:
    """Writes 1,000.50, 1.000,5 and ١٠٠٠٫٥ alike, as ‹1000.5›. The marks keep 5 out of 50."""
    return _NUMBER.sub(lambda number: f"‹{_plain_number(number[0])}›", text)


def _plain_number(number: str) -> str:
    groups = [_ascii_digits(group) for group in _SEPARATOR.split(number)]
    *earlier, last = _SEPARATOR.findall(number) or [" "]
    thousands = len(groups[-1]) == 3 and len(groups[0]) <= 3 and groups[0] != "0"
    if len(groups) == 1 or (thousands and set(earlier) <= {last}):
        return "".join(groups)
    if last in earlier:  # A date, a version or an address.
        return ".".join(groups)
    return f"{''.join(groups[:-1])}.{groups[-1].rstrip('0')}".removesuffix(".")


def joined_numbers(text: str) -> str:
    """Takes the spaces, dashes and brackets out of card, phone and account numbers."""
    return _LONG_NUMBER.sub(lambda number: _ascii_digits(_SEPARATOR.sub("", number[0])), text)


def has_long_number(text: str) -> bool:
    return bool(_LONG_NUMBER.search(text))


def _ascii_digits(digits: str) -> str:
    return digits if digits.isascii() else "".join(str(int(digit)) for digit in digits)
