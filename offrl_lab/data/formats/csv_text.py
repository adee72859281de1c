"""CSV files as programs and spreadsheets write them, with any separator, title or decimal mark."""

import csv
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from offrl_lab.data.dataset import Dataset
from offrl_lab.data.formats import check_size
from offrl_lab.data.formats.roles import Choices, listed, plain, role_of
from offrl_lab.data.formats.table import read_frame
from offrl_lab.errors import InputError, unknown

SAMPLE = 2**20  # characters that the layout is read from
SAMPLE_ROWS = 500
MAX_COLUMNS = 20_000
SEPARATORS = ("\t", ";", "|", ",", " ")  # commas come late, since they may be decimal marks
NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|\[.*\]", re.IGNORECASE | re.DOTALL)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
BOTH_MARKS = re.compile(r"[-+]?\d{1,3}([.,])\d{3}(?:\1\d{3})*(?!\1)([.,])\d+")  # as in 1,250.5
WITH_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)
WITH_POINT = re.compile(r"[-+]?[\d,]*\.\d+(e[-+]?\d+)?", re.IGNORECASE)


class Layout(NamedTuple):
    separator: str
    header: list[str]
    skipped: int  # rows that come before the data
    width: int
    decimal: str
    thousands: str | None


def read_csv(
    path: Path,
    columns: Choices | None = None,
    actions: str | None = None,
    decimal: str | None = None,
    **options: Any,
) -> Dataset:
    check_size(path, path.stat().st_size)
    if decimal not in (None, ".", ","):
        raise unknown("decimal mark", decimal, (".", ","))
    try:
        layout = _layout(path, columns if isinstance(columns, dict) else {}, decimal)
        frame = _named(path, _cells(path, layout), layout.header)
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except (csv.Error, pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise InputError(f"The rows of {path} do not line up: {str(error).strip()}") from error
    return read_frame(frame, columns, actions, **options)


def _layout(path: Path, columns: Choices, decimal: str | None) -> Layout:
    """How the file is written, judged from its first rows."""
    with path.open(encoding="utf-8-sig") as file:
        sample = file.read(SAMPLE)
    lines = sample.split("\n")[: -1 if len(sample) == SAMPLE else None][:SAMPLE_ROWS]
    if "\0" in sample:
        raise UnicodeError
    separator = _separator(path, lines)
    tidy = (f"{line.strip() if separator == ' ' else line}\n" for line in lines)
    reader = csv.reader(tidy, delimiter=separator, skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in reader]
    header, first = _header(path, rows, columns)
    width = max(len(header), len(next((row for row in rows[first:] if any(row)), ())))
    if width > MAX_COLUMNS:
        raise InputError(f"{path} has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    cells = [cell for row in rows[first:] for cell in row]
    decimal = decimal or next((both[2] for both in map(BOTH_MARKS.fullmatch, cells) if both), None)
    thousands = decimal and ",."[decimal == ","]
    return Layout(separator, header, first, width, decimal or _decimal_mark(path, cells), thousands)


def _cells(path: Path, layout: Layout) -> pd.DataFrame:
    """The table, indexed by the row numbers that a spreadsheet would show."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)  # it would drop surplus cells
        frame = pd.read_csv(
            path,
            sep=r"\s+" if layout.separator == " " else layout.separator,
            names=range(layout.width),
            skiprows=layout.skipped,
            index_col=False,
            decimal=layout.decimal,
            thousands=layout.thousands,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            encoding="utf-8-sig",
        )
    frame.index += layout.skipped + 1
    for at in frame.select_dtypes(exclude=["number", "bool"]) if layout.decimal == "," else ():
        # So that only the cell that made this a column of text is reported.
        frame[at] = frame[at].replace(
            r"^\s*([-+]?\d*),(\d+([eE][-+]?\d+)?)\s*$", r"\1.\2", regex=True
        )
    for number, last in frame.dropna(how="all").tail(1).iterrows():
        if any(plain(cell) in ("total", "totals", "grand_total", "sum") for cell in last):
            raise InputError(f"Row {number} of {path} is a total, and not a step. Remove it.")
    return frame


def _named(path: Path, frame: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Name the columns, and drop those that have neither a name nor a value."""
    width = frame.shape[1]
    names = [header[at] if header[at:] and header[at] else str(at) for at in range(width)]
    blank = [at for at in range(width) if names[at] == str(at) and frame[at].isna().all()]
    surplus = [at for at in range(len(header), width) if header and at not in blank]
    if surplus:
        raise InputError(f"The rows of {path} have more cells than its header's {len(header)}.")
    frame = frame.drop(columns=blank)
    return frame.set_axis([names[at] for at in range(width) if at not in blank], axis=1)


def _separator(path: Path, lines: list[str]) -> str:
    """The first candidate that most lines have, outside quotes and brackets."""
    bare = re.sub(r'"[^"]*"|\[[^][]*\]', "x", "\n".join(lines)).split("\n")
    filled = [line.strip(" ") for line in bare if line.strip()]
    for separator in SEPARATORS:
        if 2 * sum(separator in line for line in filled) > len(filled):
            return separator
    raise InputError(f"{path} is not a table: no separator divides its lines into columns.")


def _header(path: Path, rows: list[list[str]], columns: Choices) -> tuple[list[str], int]:
    """The header, if there is one, and how many rows come before the data."""
    chosen = {plain(name) for own in columns.values() for name in listed(own)}

    def familiar(cell: str) -> bool:
        return not NUMBER.fullmatch(cell) and (plain(cell) in chosen or role_of(cell) is not None)

    usual = Counter(sum(map(bool, row)) for row in rows if any(row)).most_common(1)
    full = [at for at, row in enumerate(rows) if usual and 2 * sum(map(bool, row)) > usual[0][0]]
    numeric = [at for at in full if any(map(NUMBER.fullmatch, rows[at]))]
    if not numeric:
        raise InputError(f"{path} has no rows of numbers.")
    named = [at for at in full[:50] if sum(map(familiar, rows[at])) > 1]
    above = [at for at in full if at < numeric[0]]
    # Only a title may come before the header. A row like the data below would be lost.
    named = [
        at for at in named if not any(_alike(rows[n], rows[numeric[-1]]) for n in numeric if n < at)
    ]
    if not named and not above:
        return [], numeric[0]
    at = named[0] if named else above[-1]
    first, *others = rows[at]
    if first == "#" and len(others) == len(rows[numeric[-1]]):  # NumPy starts its header so
        return others, at + 1
    return [first.removeprefix("# "), *others], at + 1


def _alike(row: list[str], other: list[str]) -> bool:
    return [bool(NUMBER.fullmatch(c)) for c in row] == [bool(NUMBER.fullmatch(c)) for c in other]


def _decimal_mark(path: Path, cells: list[str]) -> str:
    commas = [cell for cell in cells if WITH_COMMA.fullmatch(cell)]
    points = [cell for cell in cells if WITH_POINT.fullmatch(cell)]
    if commas and (points or all(map(GROUPED.fullmatch, commas))):
        raise InputError(
            f"In {path}, the comma of {commas[0]!r} could mark decimals or thousands. Say which "
            "mark the file uses for decimals: decimal=',' or decimal='.'."
        )
    return "," if commas else "."
