"""Finds names in Chinese, Japanese, Korean and Thai, where no space marks where a name ends."""

from collections.abc import Collection, Iterator

import regex

from anek.logs.privacy.vocabulary import frequencies, vocabulary

_KANJI, _KATAKANA = r"[\p{Han}々]", r"[\p{Katakana}ー・]"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー々"
_RUN = regex.compile(rf"[{UNSPACED}]+")
_KANJI_RUN = regex.compile(rf"{_KANJI}{{1,5}}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_JAPANESE_NAME = rf"({_KANJI}{{1,4}} ?{_KANJI}{{0,3}}|{_KATAKANA}{{2,12}}(?: {_KATAKANA}{{2,8}})?)"
_THAI_WORD = r"\p{Thai}{2,20}?(?=ค่ะ|คะ|ครับ|นะ|จ้า|[^\p{Thai}]|$)"
_INTRODUCED = regex.compile(
    r"(?:my name is|我叫|名字[是叫]|姓名|收件人|联系人|聯絡人)[是:： ]{0,2}(\p{Han}{2,3})"
    rf"|(?:名前|氏名|名義)[はが:： ]{{1,2}}{_JAPANESE_NAME}"
    rf"|(?<![おご]|{_KANJI}){_JAPANESE_NAME}(?<![皆仕同模多者員屋])"
    r"(?:と申|とい[いう]|と言い|名義|さん|様|くん|ちゃん)"
    r"|(?:娘|息子|妻|夫|[母父姉兄妹弟])の(\p{Hiragana}{2,3}?|\p{Han}{1,2})[のがはをに]"
    r"|(?:my name is|이름은?|성함은?|예약자|수령인):? "
    r"(\p{Hangul}{2,3}?)(?:입니다|이에요|예요|이고|\b)"
    rf"|(?:ชื่อ|นามสกุล|นางสาว|นาย)(?!ผิด|ใน|ไม่|ที่|บัญชี) ?({_THAI_WORD}(?: {_THAI_WORD})?)"
)
_CHINESE_TITLE = regex.compile("先生|女士|小姐|太太|医生|醫生|老师|老師|师傅|經理|经理")
_KOREAN_END = regex.compile(
    "(?:입니다|이에요|예요|인데요?|이고|이?라고|님.*|씨.*|에게|한테|이?[가는랑]?)$"
)


def find_unspaced_names(text: str, told: Collection[str]) -> Iterator[tuple[int, int]]:
    """`told` holds names that other messages gave away."""
    if text.isascii():
        return
    yield from (match.span(match.lastindex or 0) for match in _INTRODUCED.finditer(text))
    is_japanese = bool(_KANA.search(text))
    for run in _RUN.finditer(text):
        letters, at = run[0], 0
        while at < len(letters):
            rest = letters[at : at + 15]
            size = next((n for n in range(len(rest), 1, -1) if rest[:n] in told), 0)
            if size := size or _listed_at(rest, at == 0, is_japanese):
                yield run.start() + at, run.start() + at + size
            at += size or _chinese_word(rest) or 1


def _listed_at(rest: str, opens: bool, is_japanese: bool) -> int:
    """The length of the name with which `rest` starts, or 0. It `opens` where a mark precedes."""
    if "가" <= rest[0] <= "힣":
        return _korean_name(rest) if opens else 0
    if "ก" <= rest[0] <= "๛":
        return _longest_listed(rest, 5)
    return _japanese_name(rest, opens) if is_japanese else _chinese_name(rest, opens)


def _longest_listed(rest: str, least: int) -> int:
    known = vocabulary()
    sizes = range(len(rest), least - 1, -1)
    return next((n for n in sizes if rest[:n] in known.family or rest[:n] in known.given), 0)


def _korean_name(word: str) -> int:
    name, known = _KOREAN_END.sub("", word), vocabulary()
    is_full = len(name) == 3 and name[0] in known.family
    is_listed = name[-2:] in known.given and (is_full or len(name) == 2)
    is_rare = is_full and not _has_a_word(name, "ko", 3.5)
    return len(name) if is_listed or is_rare else 0


def _japanese_name(rest: str, opens: bool) -> int:
    kanji = len(run[0]) if (run := _KANJI_RUN.match(rest)) else 0
    listed = _longest_listed(rest, 2)
    if opens and kanji > 2 and rest.startswith("です", kanji):
        return 0 if _has_a_word(rest[:kanji], "ja", 4.3) and not listed else kanji
    return listed and max(listed, kanji)


def _chinese_name(rest: str, opens: bool) -> int:
    known = vocabulary()
    if "zh" not in known.family.get(rest[0], ()):
        return 0
    if _CHINESE_TITLE.match(rest, 1):
        return 1
    if rest[1:3] in known.given and not _chinese_word(rest):
        return min(3, len(rest))
    # A surname, and then characters that make no word and are no particles.
    loose = [
        not _chinese_word(rest[at:]) and frequencies("zh").get(letter, 0) < 5.6
        for at, letter in enumerate(rest[:4])
    ]
    size = [*loose, False].index(False)
    # Dishes and brands make no word either, but they run on into more that is none.
    return size if size == 3 or (size == 2 and opens) else 0


def _chinese_word(text: str) -> int:
    return next((n for n in (4, 3, 2) if len(text) >= n and text[:n] in frequencies("zh")), 0)


def _has_a_word(text: str, language: str, least: float) -> bool:
    return any(frequencies(language).get(each, 0) > least for each in (text, text[:2], text[-2:]))
