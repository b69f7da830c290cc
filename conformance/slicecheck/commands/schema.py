import json

import click

from slicecheck.corpus.keys import json_schema


@click.command()
def command() -> None:
    """Print the JSON Schema of case files, for editors."""
    click.echo(json.dumps(json_schema(), indent=1))
