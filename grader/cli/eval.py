import click


@click.group("eval")
def command() -> None:
    """Measure agents and viewpoints."""
