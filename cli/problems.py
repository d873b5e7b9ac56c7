"""The options that choose what to run on, a table or a finite instance, and at which accuracy."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from pacproof.cli.instances import chosen_instance
from pacproof.errors import InputError

if TYPE_CHECKING:
    from pacproof.impl.instance import Instance
    from pacproof.impl.tables.table import Table

STANDARD_POINT = "0.1", "0.1", "0.5"

OptionalEpsilon = Annotated[str | None, Option("--epsilon", metavar="E", help="The accuracy ε.")]
OptionalDelta = Annotated[str | None, Option("--delta", metavar="D", help="The chance δ that the guarantee may fail.")]

Data = Annotated[Path | None, Option("--data", metavar="FILE", help="A CSV, TSV or Parquet table.")]
Group = Annotated[str | None, Option("--group", metavar="COLUMN", help="Each of its values is a player.")]
Label = Annotated[str | None, Option("--label", metavar="COLUMN", help="What to predict; it has two values.")]
Positive = Annotated[str | None, Option("--positive", metavar="VALUE", help="Predict this label against the rest.")]
Features = Annotated[list[str] | None, Option("--feature", metavar="COLUMN", help="Learn from only these columns.")]
Ignore = Annotated[list[str] | None, Option("--ignore", metavar="COLUMN", help="Do not learn from this column.")]
Categorical = Annotated[list[str] | None, Option("--categorical", metavar="COLUMN", help="Its numbers are names.")]
Missing = Annotated[list[str] | None, Option("--missing", metavar="VALUE", help="This too marks a missing cell.")]
NotMissing = Annotated[
    list[str] | None, Option("--not-missing", metavar="VALUE", help="This is a value, as NA may be.")
]
Decimal = Annotated[str | None, Option("--decimal", metavar="MARK", help="The decimal mark, if the table is unclear.")]
Encoding = Annotated[str | None, Option("--encoding", metavar="NAME", help="The table's encoding, if it is not UTF-8.")]
Separator = Annotated[str | None, Option("--separator", metavar="CHAR", help="What splits cells, if that is unclear.")]
Skip = Annotated[int, Option("--skip", metavar="N", help="Leave out the file's first N lines.", show_default=False)]
NoHeader = Annotated[bool, Option("--no-header", help="The file has no header: columns go by number, from 1.")]

TABLE_OPTIONS = (
    "group", "label", "positive", "features", "ignore", "categorical", "missing", "not_missing", "decimal", "encoding",
    "separator", "skip", "no_header", "oracle",
)  # fmt: skip


def chosen_point(epsilon: str | None, delta: str | None, alpha: str | None) -> tuple[str, str, str | None]:
    if epsilon is delta is alpha is None:
        return STANDARD_POINT
    if epsilon is None or delta is None:
        raise InputError(f"{'--epsilon' if epsilon is None else '--delta'} is missing: give a number between 0 and 1")
    return epsilon, delta, alpha


def chosen_problem(options: Mapping[str, Any]) -> "Instance | Table":
    """`options` are a command's parameters, by name."""
    given = {name: options[name] for name in TABLE_OPTIONS if options.get(name) not in (None, (), [], False)}
    if options["data"] is None:
        if given:
            flag = next(iter(given)).replace("_", "-").replace("features", "feature")
            raise InputError(f"--{flag} is about a table: give the table with --data FILE")
        return chosen_instance(options["algorithm"], options["instance"], options["k"], options["d"])
    if options["instance"] is not None or options["k"] is not None:
        raise InputError("a table has its own players: give --data without --instance and -k")
    if absent := [name for name in ("group", "label") if name not in given]:
        raise InputError(f"--{absent[0]} is missing: --data needs --group COLUMN and --label COLUMN")
    from pacproof.impl.problem import require_realizable
    from pacproof.properties.tables import load_table

    table = load_table(options["data"], d=options["d"], **given)
    require_realizable(table, options["algorithm"])  # before tuning, which takes seconds
    return table
