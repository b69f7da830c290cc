import click

from slicecheck.tools.survey import survey


@click.command()
def command() -> None:
    """Show which adapters are usable here, and how to get the rest."""
    for name, state, text in survey():
        click.echo(f"{name:<12} {state:<13} {text}")
