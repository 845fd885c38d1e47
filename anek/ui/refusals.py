"""Rewords a refusal that was written for the terminal, so that it names what the page has."""

import re
from collections.abc import Mapping

from anek.config.settings import Config

# A quoted line of a file, quoted text and whole commands stay as they are.
_FLAG = re.compile(
    r"""^[ ]*\|.*|"[^"\n]*"|`[^`\n]*`|\banek\ [a-z]+(?:\ .*)?\ --.*
    |(?P<verb>\b[Pp]ass\ )?(?<![\w/=-])--(?P<flag>[a-z]+(?:-[a-z]+)*)
     (?:\ (?P<value>[\w.-]+/[\w./:-]*\w|\d+\b)|\ (?:URL|FILE|DIR|MODEL|N)\b)?(?P<more>\ (?=--))?""",
    re.MULTILINE | re.VERBOSE,
)


def in_ui_words(text: str, controls: Mapping[str, str] | None = None) -> str:
    """`controls` has the label of each flag that the form offers.

    Another flag is named by its key in the config, or else as one for the terminal.
    """

    def reworded(found: re.Match[str]) -> str:
        if not found["flag"]:
            return found[0]
        name, value = found["flag"].replace("-", "_"), found["value"]
        if label := (controls or {}).get(name):
            words = f"“{label}”" + (f" set to {value}" if value else "")
        elif name in ("online", "offline"):
            words = f"offline: {str(name == 'offline').lower()} in the config"
        elif name in Config.model_fields:
            words = f"{name}{f': {value}' if value else ''} in the config"
        else:
            typed = found[0].removeprefix(found["verb"] or "").rstrip()
            words = f"{typed} (in a terminal)"
        verb = {"Pass ": "Use ", "pass ": "use "}.get(found["verb"], "")
        return verb + words + (" and " if found["more"] else "")

    return _FLAG.sub(reworded, text.replace("`anek steps` lists", "“Steps”, in the editor, lists"))
