"""What a user can say to settle an ambiguous table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mpptgen.errors import InputError, suggestion
from mpptgen.tables.headers import columns_titled
from mpptgen.tables.stamps import DATE_ORDERS, zone_named

DECIMAL_MARKS: dict[str | None, str] = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class TableOptions:
    """Each field is the command-line option of the same name."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """Quantity to header; an empty header leaves the quantity out."""
    units: Mapping[str, str] = field(default_factory=dict)
    """Quantity to the unit that the file holds it in."""
    where: Mapping[str, str] = field(default_factory=dict)
    """Header to value: keep only these rows."""
    date_order: str | None = None
    decimal: str | None = None
    timezone: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order is dmy, mdy or ymd, not {self.date_order!r}")
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise InputError(f"--decimal is point or comma, not {self.decimal!r}")
        if self.timezone:
            zone_named(self.timezone)

    @property
    def titles(self) -> set[str]:
        """Every column that the options name."""
        return {*self.columns.values(), *self.where} - {""}

    def for_file(self, titles: Sequence[str]) -> "TableOptions":
        """The share of one file among several. A quantity named in another is left to that one."""
        spellings = [(typed, part) for typed in self.titles for part in (typed, *typed.split("+"))]
        here = {typed for typed, title in spellings if columns_titled(titles, title)}
        columns = {name: title if title in here else "" for name, title in self.columns.items()}
        return replace(
            self,
            columns={name: title for name, title in columns.items() if title or name != "time"},
            where={title: value for title, value in self.where.items() if title in here},
        )

    def require_used(self, titles: Sequence[str]) -> None:
        """Refuse a title that no file had, and offer the nearest that one has."""
        if unused := self.titles - self.for_file(titles).titles:
            advice = suggestion(min(unused), dict.fromkeys(map(str.lower, titles)))
            raise InputError(f"no file has a column titled {min(unused)!r}: {advice}")
