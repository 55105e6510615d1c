"""The command-line options that the benchmarks share."""

import argparse
import math
import tempfile
from pathlib import Path

from . import machine

ROOT = Path(__file__).resolve().parent.parent


def parser_for(module: str, description: str | None) -> argparse.ArgumentParser:
    """Has the options of every benchmark that keeps a store."""
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
    add = parser.add_argument
    add("--json", type=output_file, metavar="FILE", help="also write the figures here")
    add(
        "--data-parent",
        type=folder,
        default=tempfile.gettempdir(),
        metavar="DIR",
        help="where data folders go, on a real disk (default: temp folder)",
    )
    return parser


def add_load_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seconds", type=_duration, help="length of each measurement (default: 3)")
    add("--rounds", type=positive, help="rounds, each on a fresh store; the median is shown (default: 5)")
    add("--keys", action=argparse.BooleanOptionalAction, default=True, help="call Memwarden with a bound key (default)")
    add("--locomo", type=folder, metavar="DIR", help="use the turns and questions of these LoCoMo files")
    add("--at-least", type=_ratio, default=0, metavar="RATIO", help="fail if any operation's ratio is lower")
    add_reference_option(parser)
    add("--quick", action="store_true", help="tiny sizes, which test the benchmark and measure nothing")


def add_reference_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reference",
        type=lambda text: Path(text).absolute(),
        default=ROOT / ".venv-reference" / "bin" / "mgp-gateway",
        metavar="PROGRAM",
        help="mgp-gateway (default: .venv-reference's)",
    )


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    options = parser.parse_args()
    if machine.file_system(options.data_parent) in machine.IN_MEMORY and not getattr(options, "quick", False):
        parser.error(f"{options.data_parent} is in memory, where a sync costs nothing. Use --data-parent.")
    return options


def folder(text: str) -> Path:
    # The servers run in their own folders, where a relative path would not hold.
    if not (path := Path(text).resolve()).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return path


def output_file(text: str) -> Path:
    if (path := Path(text)).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is a folder")
    return folder(str(path.parent)) / path.name


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive whole number")
    return int(text)


def _duration(text: str) -> float:
    if not _ratio(text):
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def _ratio(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return number
