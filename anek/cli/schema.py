"""`anek schema`."""

import click

_NAMES = ["config", "persona", "rubric", "results"]


class _Name(click.Choice[str]):
    """Takes "personas" and "rubrics" too, as their folders are named."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        name = str(choice).lower()
        return name if name in _NAMES else name.removesuffix("s")


@click.command("schema")
@click.argument("name", type=_Name(_NAMES))
def command(name: str) -> None:
    """Print the JSON Schema of a kind of file, for editors and tools.

    \b
    Save it:  anek schema persona > persona.schema.json
    Then start the YAML file with its path from there:
      # yaml-language-server: $schema=../persona.schema.json
    """
    from anek.cli.output import print_json
    from anek.commands.schema import json_schema

    print_json(json_schema(name))
