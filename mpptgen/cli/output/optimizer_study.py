"""What `mpptgen study optimizers` prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mpptgen.cli import shell

if TYPE_CHECKING:
    from mpptgen.studies.optimizers import Study

SIGNIFICANCE = 0.05


def paper_tables(study: "Study") -> Iterator[str]:
    for number, population in enumerate(study.plan.populations, 1):
        rows = [row for row in study.rows if row["population"] == population]
        yield _titled(
            f"Table {number}. MSE with {population} agents for {rows[0]['generations']} "
            f"generations: mean ± standard deviation of {study.plan.runs} runs",
            ("optimizer", "net", "train", "test", "paper's train", "paper's test", "evaluations"),
            [
                [row["optimizer"], row["net"]]
                + [_spread(row, key) for key in ("train_", "test_", "paper_train_", "paper_test_")]
                + [f"{row['evaluations']:,.0f}"]
                for row in rows
            ],
        )
    for number, part, best in ((4, "training", study.best_train), (5, "test", study.best_test)):
        yield _titled(
            f"Table {max(len(study.plan.populations) - 3, 0) + number}. The best mean {part} MSE",
            ("optimizer", "net", "agents", "MSE", "paper's net", "agents", "MSE"),
            [[row["optimizer"], *_choice(row, ""), *_choice(row, "paper_")] for row in best],
        )
    ranks = ("train_rank", "test_rank", "score")
    yield _titled(
        f"Table {max(len(study.plan.populations), 3) + 3}. Ranks of the best results",
        ("optimizer", "train", "test", "total", "paper's train", "test", "total"),
        [
            [row["optimizer"], *(_text(row[of + key]) for of in ("", "paper_") for key in ranks)]
            for row in study.ranking
        ],
    )
    yield (
        f"Spearman's rank correlation with the paper: {_text(study.rank_correlation, '.2f')} for "
        f"the totals, {_text(study.row_correlation, '.2f')} for the test MSE of every row."
    )


def additions(study: "Study") -> Iterator[str]:
    plan, (winner, *others) = study.plan, study.equal_budget
    yield _titled(
        f"Not in the paper: {plan.nets[0]} at exactly {plan.budget:,} evaluations, all populations",
        (
            "optimizer",
            "mean rank",
            "median test MSE",
            "test MSE",
            f"p against {winner['optimizer']}",
        ),
        [
            [
                row["optimizer"],
                f"{row['mean_rank']:.2f}",
                *_test_errors(row),
                _text(row["p"], ".2g"),
            ]
            for row in study.equal_budget
        ],
        "equal-budget",
    )
    if others:
        level = [row["optimizer"] for row in others if row["p"] >= SIGNIFICANCE]
        yield (
            f"Friedman's test that all are alike: p = {_text(study.friedman_p, '.2g')}.\n"
            f"Not told apart from {winner['optimizer']} at p < {SIGNIFICANCE} (Wilcoxon, with "
            f"Holm's correction): {', '.join(level) or 'none'}."
        )
    yield _titled(
        f"Not in the paper: baselines, with the hidden layers of {plan.nets[0]}",
        ("method", "median test MSE", "test MSE"),
        [[row["baseline"], *_test_errors(row)] for row in study.baselines],
        "baselines",
    )
    yield from (f"Note: {note}" for note in study.notes)


def _titled(title: str, header: tuple[str, ...], rows: list[list[str]], name: str = "") -> str:
    name = name or title.partition(".")[0].lower().replace(" ", "-")
    return f"{title}\n{shell.table(header, rows, name)}"


def _choice(row: dict[str, Any], prefix: str) -> list[str]:
    return [_text(row[f"{prefix}net"]), _text(row[f"{prefix}population"]), _spread(row, prefix)]


def _test_errors(row: dict[str, Any]) -> list[str]:
    return [f"{row['test_median']:.1e}", _spread(row, "test_")]


def _spread(row: dict[str, Any], prefix: str) -> str:
    mean, std = row[f"{prefix}mean"], row[f"{prefix}std"]
    return _text(mean, ".1e") + ("" if std is None else f" ± {std:.1e}")


def _text(value: object, form: str = "") -> str:
    return "-" if value is None else format(value, form)
