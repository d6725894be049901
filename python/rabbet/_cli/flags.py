"""The command's flags and help. The library checks their values."""

import argparse
import dataclasses
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NoReturn, get_args

import rabbet
from rabbet._join import How, Order, Validate
from rabbet._options import Strategy

Flags = argparse.Namespace

_EXAMPLES = """\
examples:
  rabbet join orders.parquet customers.parquet --on customer_id
  rabbet join a.arrow b.parquet --left-on id --right-on a_id --how left --out ab.parquet
  rabbet sweep orders.parquet customers.parquet --on customer_id --how semi
  rabbet sweep --workload sparse --right-rows 100K --hit-rate 0.1
"""


class UsageError(Exception):
    """The flags themselves are wrong."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(**settings, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def _count(text: str) -> int:
    unit = {"K": 10**3, "M": 10**6, "G": 10**9}.get(text[-1:].upper(), 1)
    try:
        number = Decimal(text[:-1] if unit > 1 else text) * unit
        if 0 <= number < 2**64 and number == int(number):
            return int(number)
    except ArithmeticError:
        pass
    raise argparse.ArgumentTypeError(f"expected a count such as 500, 20K or 1.5M, not {text!r}")


def _switch(text: str) -> bool | str:
    values: dict[str, bool | str] = {"auto": "auto", "true": True, "false": False}
    if text.lower() not in values:
        raise argparse.ArgumentTypeError(f"expected auto, true or false, not {text!r}")
    return values[text.lower()]


def _words(text: str) -> list[str]:
    return text.split(",")


def _listed(choices: Any) -> str:
    return ", ".join(get_args(choices))


def _add_join_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="LEFT RIGHT", help="- is standard input")
    about = "COLUMNS are separated by commas, or the flag is repeated."
    add = parser.add_argument_group("the join", about).add_argument
    for flag, meaning in {
        "--on": "the keys, if both sides call them the same",
        "--left-on": "the left keys otherwise",
        "--right-on": "the right keys",
        "--select": "the output columns wanted; no others are read",
    }.items():
        add(flag, action="append", metavar="COLUMNS", help=meaning)
    add("--how", metavar="KIND", help=f"{_listed(How)} (default: inner)")
    add(
        "--where", action="append", metavar="TEST",
        help="compares a left column with a right one, as in 'start <= day'; may be repeated",
    )  # fmt: skip
    add("--nulls-equal", action="store_true", default=None, help="NULL keys match each other")
    add("--validate", metavar="SIDES", help=f"requires unique keys: {_listed(Validate)}")
    add("--order", help=f"of the result's rows: {_listed(Order)} (default: any)")
    add("--suffix", help="for a right column whose name the left has (default: _right)")


def _add_run_flags(parser: argparse.ArgumentParser, **backend: Any) -> None:
    about = "A hint never changes the result. The default of each is auto."
    add = parser.add_argument_group("hints", about).add_argument
    add("--backend", **backend)
    add("--build", metavar="SIDE", help="left, right")
    add("--strategy", help=_listed(Strategy))
    add("--exclude", type=_words, action="extend", metavar="STRATEGIES", help="those not to use")
    for flag in ("--distinct-prepass", "--bloom-filter"):
        add(flag, type=_switch, nargs="?", const=True, metavar="true|false")
    add("--simd", metavar="SET", help="scalar, avx2, avx512, neon")

    add = parser.add_argument_group("resources").add_argument
    add("--threads", type=_count, metavar="N", help="default: every core")
    add("--memory-limit", metavar="SIZE", help="such as 2GiB; what does not fit goes to disk")
    add("--device-memory-limit", metavar="SIZE", help="the same on a GPU")
    add("--spill-dir", metavar="FOLDER", help="default: the temporary folder")
    add("--progress", action=argparse.BooleanOptionalAction, help="default: on a terminal")


def _add_workload_flags(parser: argparse.ArgumentParser) -> None:
    about = "In place of files. The flags alter the named workload, or else the defaults shown."
    add = parser.add_argument_group("generated workloads", about).add_argument
    add("--workload", metavar="NAME", help="one of those that rabbet info lists")
    for field in dataclasses.fields(rabbet.Workload):
        if not field.metadata:
            continue
        kinds: dict[object, dict[str, Any]] = {
            int: {"type": _count, "metavar": "N"},
            float: {"type": float, "metavar": "X"},
        }
        name = "row_order" if field.name == "order" else field.name
        add(
            "--" + name.replace("_", "-"),
            dest=f"workload.{field.name}",
            help=f"{field.metadata['meaning']} ({field.default})",
            **kinds.get(field.type, {"choices": get_args(field.type)}),
        )


def _command(commands: Any, name: str, summary: str, details: str) -> argparse.ArgumentParser:
    inputs = "(LEFT RIGHT --on KEY | --workload NAME)"
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=details, usage=f"rabbet {name} {inputs} [options]"
    )
    _add_join_flags(parser)
    return parser


def _add_join(commands: Any) -> None:
    parser = _command(
        commands, "join", "join two files",
        "Joins two Parquet or Arrow IPC files, which may be larger than memory.\n"
        "Without --out, shows the first rows and counts them all.",
    )  # fmt: skip
    add = parser.add_argument_group("output").add_argument
    add(
        "--out", "-o", metavar="FILE",
        help="ends in .parquet, .arrow or .arrows (a stream); - is standard output",
    )  # fmt: skip
    add("--format", choices=("parquet", "arrow", "arrows"), help="overrides the ending of --out")
    add("--head", type=_count, default=10, metavar="N", help="rows to show (default: 10)")
    add("--explain", action="store_true", help="print the plan that ran, with what it took")
    add("--batch-rows", type=_count, metavar="N", help="the most rows in a batch of the result")
    _add_run_flags(parser, help="cpu, cuda")
    _add_workload_flags(parser)


def _add_sweep(commands: Any) -> None:
    parser = _command(
        commands, "sweep", "time every plan of a join",
        "Runs a join in memory with every build side, prepass, strategy and backend\n"
        "that the hints allow, and marks the planner's pick.",
    )  # fmt: skip
    add = parser.add_argument_group("measuring").add_argument
    add("--repeats", type=_count, metavar="N", help="turns of each plan; the quickest counts")
    add("--json", action="store_true", help="print a list of objects in place of the table")
    _add_run_flags(parser, type=_words, action="extend", help="cpu, cuda or cpu,cuda")
    _add_workload_flags(parser)


def parse(arguments: Sequence[str] | None) -> Flags:
    parser = _Parser(
        prog="rabbet", description="Planned joins of Parquet and Arrow files.", epilog=_EXAMPLES
    )
    parser.add_argument("--version", action="version", version=f"rabbet {rabbet.__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", required=True)
    _add_join(commands)
    _add_sweep(commands)
    commands.add_parser("info", help="list the backends, instruction sets and workloads")
    flags, rest = parser.parse_known_args(arguments)
    # argparse gives up on positionals once a flag has come between them.
    if "files" in flags and not any(each.startswith("-") and each != "-" for each in rest):
        flags.files += rest
    elif rest:
        raise UsageError(f"unknown argument {rest[0]!r}; see rabbet {flags.command} --help")
    return flags
