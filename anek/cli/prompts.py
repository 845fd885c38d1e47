"""`anek prompts`"""

from typing import Any

import click

from anek.cli import options


@click.command("prompts")
@click.argument("name", required=False)
@options.as_json
@options.settings("config")
def command(name: str | None, as_json: bool, **flags: Any) -> None:
    """Print every prompt in use, or only the one that is named."""
    from anek.cli.output import print_json, print_text
    from anek.errors import Problem, Refused, did_you_mean
    from anek.hunt.prompts import HUNTING
    from anek.judge.prompts import judge_prompts
    from anek.steps.registry import load_registry
    from anek.voice.prompts import voice_prompts

    settings = options.settings_from(flags)
    catalogue = load_registry(settings).catalogue
    wording = voice_prompts(settings.prompts) | {"hunt": HUNTING}
    prompts = settings.secrets.scrub(wording | judge_prompts(catalogue))
    if name:
        if name not in prompts:
            raise Refused(Problem(f'no prompt is named "{name}"', did_you_mean(name, prompts)))
        prompts = {name: prompts[name]}
    if as_json:
        print_json(prompts)
        return
    blocks = [text if name else f"# {title}\n\n{text}\n" for title, text in prompts.items()]
    print_text("\n".join(blocks).rstrip())
