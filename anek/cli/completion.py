"""`anek completion`."""

import click


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and flags in a shell.

    \b
    bash, in ~/.bashrc:               eval "$(anek completion bash)"
    zsh, in ~/.zshrc after compinit:  eval "$(anek completion zsh)"
    fish, in config.fish:             anek completion fish | source
    """
    from click.shell_completion import shell_complete

    root = context.find_root().command
    context.exit(shell_complete(root, {}, "anek", "_ANEK_COMPLETE", f"{shell}_source"))
