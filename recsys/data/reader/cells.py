"""Read a text file or a workbook as a grid of text, with each row's line number."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import methodcaller
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from recsys.console import progress_bar
from recsys.errors import InputError, NoRatings
from recsys.threads import in_threads

MAX_TEXT_BYTES = 4 * 2**30
MAX_WORKBOOK_BYTES = 256 * 2**20  # unpacked
MAX_ROWS = 100_000_000
MAX_COLUMNS = 20_000
HEAD_ROWS = 200
_CHUNK = 8 * 2**20
_UNIT = "\x1f"  # stands in for the separators that are not one character
_SPACES = re.compile(r"(?<=\S)[ \t]+(?=\S)")
_SEPARATORS = {"::": "::", "\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}

File: TypeAlias = Path | zipfile.Path


@dataclass
class Grid:
    """A table's first rows, for recognising it, and all its rows, in chunks indexed by line."""

    name: str
    form: str
    head: dict[int, list[str]]  # by line; stripped, equally wide, and none of them empty
    chunks: Iterator[pd.DataFrame]


def size_of(file: File) -> int:
    """Return the size in bytes, unpacked."""
    return file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size


def open_zip(path: Path, limit: int) -> zipfile.ZipFile:
    """Open an archive, refusing one that is damaged or unpacks to more than `limit` bytes."""
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(f"{path} is damaged, or not the kind of file its name says.") from None
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(f"{path} unpacks to more than the limit of {limit >> 20:,} MB.")
    return archive


def read_grid(file: File, encoding: str | None = None, separator: str | None = None) -> Grid:
    """Open a table. Nothing is taken for a number, a date or a gap here."""
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    if file.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{file.name} is in a format that is not read: save it as xlsx or CSV.")
    if file.suffix.lower() in (".xlsx", ".xlsm") and isinstance(file, Path):
        form, texts, separator = "a workbook", iter([_sheet_as_text(file)]), ","
    elif size_of(file) > MAX_TEXT_BYTES:
        raise InputError(f"{file.name} is larger than the limit of {MAX_TEXT_BYTES >> 30} GB.")
    else:
        form, texts = "", _texts(file, encoding or "utf-8")

    first = next(texts, "").removeprefix("\ufeff")
    lines = first[: 2**21].split("\n")[:-1][:HEAD_ROWS] or [first]
    separator = separator or _separator(lines)
    form = form or f"separated by {_SEPARATORS.get(separator, 'spaces')}"
    texts = chain([first], texts)
    quoted = separator in "\t;,|"
    if not quoted:
        colons, spaces = methodcaller("replace", "::", _UNIT), partial(_SPACES.sub, _UNIT)
        unify = colons if separator == "::" else spaces
        texts, lines, separator = map(unify, texts), list(map(unify, lines)), _UNIT

    rows = _split(lines, separator, quoted, file.name)
    head = {
        n: [cell.strip() for cell in row] for n, row in enumerate(rows, 1) if "".join(row).strip()
    }
    head = {n: row for n, row in head.items() if not row[0].startswith("sep=")}
    if not head:
        raise NoRatings(f"{file.name} is empty.")
    width = max(map(len, head.values()))
    if width > MAX_COLUMNS:
        raise InputError(f"{file.name} has more than the limit of {MAX_COLUMNS:,} columns.")
    usual = Counter(map(len, head.values())).most_common(1)[0][0]
    head = {n: row + [""] * (width - len(row)) for n, row in head.items()}
    return Grid(file.name, form, head, _parse(texts, file.name, separator, quoted, usual, width))


def _texts(file: File, encoding: str) -> Iterator[str]:
    """Yield the text in pieces that end where a row does."""
    stream: IO[str]
    bar = progress_bar(f"Reading {file.name}", total=size_of(file), unit="B", unit_scale=True)
    try:
        with bar, file.open("r", encoding=encoding) as stream:
            while text := stream.read(_CHUNK) + stream.readline():
                if "\0" in text:
                    raise UnicodeError
                odd = text.count('"') % 2 if '"' in text else 0
                extra: list[str] = []
                while odd and len(extra) < 1000 and (line := stream.readline()):
                    extra.append(line)
                    odd ^= line.count('"') % 2
                yield text + "".join(extra) + ("" if text.endswith("\n") else "\n")
                bar.update(len(text))
    except LookupError:
        raise InputError(f"There is no encoding called {encoding!r}.") from None
    except UnicodeError:
        raise InputError(
            f"{file.name} is not {encoding} text. Save it as CSV UTF-8, or give encoding= "
            "(--encoding): Excel on Windows writes cp1252, and its Unicode text is utf-16."
        ) from None
    except zipfile.BadZipFile as error:
        raise InputError(f"The archive holding {file.name} is damaged: {error}.") from None


def _sheet_as_text(path: Path) -> str:
    open_zip(path, MAX_WORKBOOK_BYTES).close()
    try:
        book = pd.read_excel(
            path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    except Exception as error:  # openpyxl has no error class of its own
        raise InputError(f"{path.name} cannot be read as a workbook: {error}.") from None
    tables = {name: sheet for name, sheet in book.items() if min(sheet.shape) > 1}
    named = [sheet for name, sheet in tables.items() if name.strip().lower() == "ratings"]
    if len(tables) > 1 and not named:
        raise InputError(
            f"{path.name} has several sheets ({', '.join(tables)}): rename the one to read "
            "'ratings', or save it alone."
        )
    sheets = named or list(tables.values())
    return sheets[0].to_csv(header=False, index=False, lineterminator="\n") if sheets else ""


def _split(lines: list[str], separator: str, quoted: bool, name: str) -> list[list[str]]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    try:
        return list(csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{name} cannot be read as a table: {error}.") from None


def _separator(lines: list[str]) -> str:
    """Choose the separator that cuts the most lines into the same number of cells."""
    lines = [re.sub(r'"[^"]*"', "x", line) for line in lines if line.strip()]

    def agreement(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(counts.values(), default=0)

    def presence(separator: str) -> int:
        return sum(separator in line for line in lines)

    best = max(_SEPARATORS, key=lambda separator: presence(separator) + agreement(separator) / 10)
    return best if presence(best) * 2 >= len(lines) else " "


def _parse(
    texts: Iterator[str], name: str, separator: str, quoted: bool, usual: int, width: int
) -> Iterator[pd.DataFrame]:
    def parse(text: str) -> tuple[str, pd.DataFrame]:
        return text, _parse_chunk(text, name, separator, quoted, usual)

    done = 0
    for text, table in in_threads(parse, texts):
        lines = text.count("\n") if quoted and '"' in text else len(table)
        if lines > len(table):
            table.index = pd.Index(_first_lines(text, name, separator, done)[: len(table)])
        table.index += done + 1
        done += lines
        if done > MAX_ROWS:
            raise InputError(f"{name} has more than the limit of {MAX_ROWS:,} rows.")
        for column in range(table.shape[1], width):
            table[column] = ""
        yield table


def _first_lines(text: str, name: str, separator: str, done: int) -> list[int]:
    """Return where each row starts when cells span lines, refusing a quote that swallows rows."""
    reader = csv.reader(text.split("\n"), delimiter=separator, skipinitialspace=True, strict=True)
    starts = [0]
    try:
        for _ in reader:
            starts.append(reader.line_num)
    except csv.Error:
        raise InputError(f"{name}, line {done + starts[-1] + 1}: a quote is not closed.") from None
    return starts


def _parse_chunk(text: str, name: str, separator: str, quoted: bool, usual: int) -> pd.DataFrame:
    ragged: dict[int, str] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    if quoted and '"' in text and f'{separator} "' in text:  # a space typed after the separator
        text = re.sub(rf'(?m)((?:^|(?<=[{separator}])) *)("(?:[^"]|"")*")', r"\2", text)
    data, names = text.encode(), [str(n) for n in range(usual)]
    table = pa.csv.read_csv(
        pa.BufferReader(data),
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pa.csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if quoted else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pa.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
        ),
    ).to_pandas()
    table.columns = pd.RangeIndex(usual)
    if not ragged:
        return table
    table.index = pd.Index(np.delete(np.arange(len(table) + len(ragged)), list(ragged)))
    rows = [_split([row], separator, quoted, name)[0] for row in ragged.values()]
    if (widest := max(map(len, rows))) > MAX_COLUMNS:
        raise InputError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")
    rows = [row + [""] * (widest - len(row)) for row in rows]
    others = pd.DataFrame(rows, index=list(ragged), dtype="str")
    return pd.concat([table, others]).sort_index().fillna("")
