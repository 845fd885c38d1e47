"""Writes anek/voice/near_words.txt: the real words that a typo in an everyday word could spell.

    python scripts/near_words.py /usr/share/dict/{american-english-huge,british-english}

Run it after changing everyday_words.txt or the slips. Debian's wamerican-huge and wbritish hold
those lists.
"""

import sys
from pathlib import Path
from textwrap import fill

from anek.voice import typos
from anek.voice.english import is_everyday

HEADER = (
    "# Real words that are one slip away from an everyday word. Made by scripts/near_words.py,\n"
    "# which looks them up in the SCOWL word lists (Kevin Atkinson, wordlist.aspell.net).\n"
)

if __name__ == "__main__":
    listed = (word for name in sys.argv[1:] for word in Path(name).read_text("utf-8").split())
    real = {word.lower().replace("'", "") for word in listed}
    near = {slip for word in filter(is_everyday, real) for slip in typos.slips(word)} & real
    text = fill(" ".join(sorted(word for word in near if not is_everyday(word))), 100)
    Path(typos.__file__).with_name("near_words.txt").write_text(f"{HEADER}{text}\n", "utf-8")
