"""`pacproof library`."""

from typing import Annotated

from typer import Argument

from pacproof.cli.options import Json


def library(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Show this one's hypotheses and conclusions.")] = None,
    as_json: Json = False,
) -> None:
    """List the results that can be cited or audited."""
    from pacproof.cli.output import finish
    from pacproof.library.results import contents, shown_page

    finish(contents() if name is None else shown_page(name), as_json=as_json)
