"""The text of a table file, within the limits of size. A workbook becomes CSV."""

import csv
import gzip
import io
import zipfile
import zlib
from pathlib import Path

from mpptgen.errors import InputError

MAX_BYTES = 2**30
"""Of text, or of a workbook's unpacked sheets. A month at 1 s takes about a tenth of it."""
MAX_ROWS = 32_000_000


def read_source(path: Path, sheet: str | None = None) -> str:
    blocks, size, suffix = [], 0, path.suffix.lower()
    try:
        _check_size(path.stat().st_size)
        if suffix in (".xlsx", ".xlsm"):
            return _workbook_as_csv(path, sheet)
        opener = gzip.open if suffix == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            while block := file.read(2**20):
                blocks.append(block)
                _check_size(size := size + len(block))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    content = "".join(blocks).rstrip("\0\x1a")
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise InputError(f"line {line} holds zero bytes: delete it, or save the file as CSV UTF-8")
    if content.count("\n") > MAX_ROWS:
        raise InputError(f"has more than the limit of {MAX_ROWS:,} lines: split it")
    return content


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"holds more than the limit of {MAX_BYTES >> 20} MiB: split it")


def _workbook_as_csv(path: Path, sheet: str | None) -> str:
    import python_calamine

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        with python_calamine.load_workbook(path) as book:
            names = [n for n in book.sheet_names if not sheet or n.casefold() == sheet.casefold()]
            if not names:
                raise InputError(f"has no sheet {sheet!r}, only {', '.join(book.sheet_names)}")
            sheets = {n: book.get_sheet_by_name(n, load_merged_cells=False) for n in names}
            rows = {n: page.to_python(skip_empty_area=False) for n, page in sheets.items()}
    except (zipfile.BadZipFile, python_calamine.CalamineError) as error:
        raise InputError(f"is not an xlsx workbook ({error})") from None
    # A cover sheet has a number or two.
    tables = [n for n in names if sum(float in map(type, row) for row in rows[n][:200]) > 2]
    if len(tables) > 1:
        raise InputError(f"has numbers on sheets {', '.join(tables)}: choose one with --sheet")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows[(tables or names)[0]])
    return text.getvalue().replace(".0,", ",").replace(".0\n", "\n")
