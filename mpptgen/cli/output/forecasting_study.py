"""What `mpptgen study forecasting` prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mpptgen.cli import shell

if TYPE_CHECKING:
    from mpptgen.studies.forecasting import ForecastingStudy

Row = dict[str, Any]
_PAPER_3 = {"r": "R", "mape": "MAPE %", "mse": "MSE", "mae": "MAE", "rmse": "RMSE", "mre": "MRE"}
_PAPER_4 = {"mape": "MAPE %", "rmse": "RMSE", "mae": "MAE", "r2": "R²"}


def paper_3(study: "ForecastingStudy") -> Iterator[str]:
    if not study.designs:
        return
    counts = ("hidden", "training_rows", "test_rows")
    yield "Paper 3, Table 3. The nets, with the paper's figures in brackets\n" + shell.table(
        ("net", "target", "inputs", *(key.replace("_", " ") for key in counts)),
        [
            [row["method"], row["target"], row["inputs"]]
            + [f"{row[key]:,} ({row[f'paper_{key}']:,})" for key in counts]
            for row in study.designs
        ],
        "paper-3-table-3",
    )
    for design in study.designs:
        yield _sweep(design, [row for row in study.rows if row["method"] == design["method"]])
    yield (
        "* is chosen on validation rows. As listed, the answer itself is an input, which is no\n"
        "forecast. The paper's row is the one that its text quotes."
    )


def _sweep(design: Row, rows: list[Row]) -> str:
    def cells(row: Row, prefix: str = "") -> list[str]:
        return [*(_number(row[prefix + key]) for key in _PAPER_3), f"{row[prefix + 'seconds']:.3f}"]

    fair = [row for row in rows if row["way"] == "fair"]
    listed = {row["hidden"]: row for row in rows if row["way"] != "fair"}
    paper, best = listed[design["paper_hidden"]], next(row for row in fair if row["chosen"])
    body = [
        [
            f"{row['hidden']}{' *' * row['chosen']}",
            *cells(row),
            _number(listed[row["hidden"]]["rmse"]),
        ]
        for row in fair
    ]
    body.append([f"{paper['hidden']}, as listed", *cells(paper), ""])
    body.append([f"{paper['hidden']}, the paper", *cells(paper, "paper_"), ""])
    header = ("hidden neurons", *_PAPER_3.values(), "time (s)", "RMSE as listed")
    return (
        f"Paper 3, Table {best['table']}. {best['target']} ({best['unit']}) "
        f"{design['horizon_s'] / 3600:g} h ahead, by the {design['title']}\n"
        f"{shell.table(header, body, 'paper-3-table-' + str(best['table']))}\n"
        f"Skill of * against {best['skill_against']}: {100 * best['skill']:.1f} %"
    )


def paper_4(study: "ForecastingStudy") -> Iterator[str]:
    if not study.settings:
        return
    yield "Paper 4, Table 2. The TLBO-ANN\n" + shell.table(
        ("setting", "here", "the paper"),
        [list(row.values()) for row in study.settings],
        "paper-4-table-2",
    )
    for number in (3, 4):
        rows = [row for row in study.rows if (row["paper"], row["table"]) == (4, number)]
        fair, listed = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        title = f"A day's energy (kWh) from its weather, over {study.runs} seeds"
        published = [f"paper's {name}" for name in _PAPER_4.values()]
        yield f"Paper 4, Table {number}. {title}\n" + shell.table(
            ("model", *_PAPER_4.values(), "MAPE as listed", *published),
            [
                [f"{row['method']} ({row['part']})", _spread(row)]
                + [_number(row[key]) for key in ("rmse", "mae", "r2")]
                + [_spread(other), *(f"{row[f'paper_{key}']:g}" for key in _PAPER_4)]
                for row, other in zip(fair, listed, strict=True)
            ],
            f"paper-4-table-{number}",
        )
    yield (
        "As listed in its Table 2, the day's energy itself is an input.\n"
        "The paper's plant has 7 MW: compare MAPE and R², not kWh."
    )


def _spread(row: Row) -> str:
    return f"{row['mape']:.2f}" + ("" if row["mape_std"] is None else f" ± {row['mape_std']:.2f}")


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.5g}".replace("nan", "-")
