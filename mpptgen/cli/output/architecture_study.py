"""What `mpptgen study architecture` prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mpptgen.cli import shell

if TYPE_CHECKING:
    from mpptgen.studies.architecture import ArchitectureStudy, FirmwareStudy


def table_3(study: "ArchitectureStudy") -> Iterator[str]:
    def cells(row: dict[str, Any], **forms: str) -> list[str]:
        return ["-" if row.get(key) is None else format(row[key], f) for key, f in forms.items()]

    yield "Table 3. Errors on the test part; the layers were chosen on a validation part"
    yield shell.table(
        ("method", "layer 1", "layer 2", "MSE (W²)", "MAE (W)", "R²", "nets", "new", "time (s)"),
        [
            cells(row, method="", layer_1="", layer_2="", test_mse=".3f", test_mae=".3f")
            + cells(row, test_r2=".5f", architectures="", trained="", wall_s=".1f")
            for row in study.rows
        ],
        "table-3",
    )
    yield "nets: distinct architectures tried; new: those that had not been trained before.\n"
    yield "The paper's, on its own data"
    yield shell.table(
        ("method", "layer 1", "layer 2", "MSE (W²)", "MAE (W)", "R²", "time (s)"),
        [
            cells(row, method="", paper_layer_1="", paper_layer_2="", paper_mse=".3f")
            + cells(row, paper_mae=".3f", paper_r2=".5f", paper_time_s=".0f")
            for row in study.rows
            if row["paper_mse"] is not None
        ],
        "table-3-published",
    )
    yield f"\nThe baseline's test MSE (W²) over {study.plan.runs} seeds, by the length of training"
    yield shell.table(
        ("method", "epochs", "steps of Adam", "mean", "deviation", "lowest", "highest"),
        [
            cells(row, method="", epochs=",", steps=",", mse_mean=".2f", mse_std=".2f")
            + cells(row, mse_min=".2f", mse_max=".2f")
            for row in study.baselines
        ],
        "baselines",
    )
    yield "Trained as published, the error follows the steps, and so the size of the data."
    yield "\nVmp and Imp are inputs and their product is the target, so these nets cannot track."
    yield "For one that can, add --firmware."
    yield from (f"Note: {note}" for note in study.notes)
    yield f"Wrote tables and plots to {study.out}"


def front(study: "FirmwareStudy") -> Iterator[str]:
    yield f"The front of harvest against cost, quantized, for the {study.board}"
    yield shell.table(
        ("net", "flash (bytes)", "instructions", "mean (% of Pmpp)", "worst", ""),
        [
            [f"{row['net']} {row['activation']}", row["flash_bytes"], row["instructions"]]
            + [f"{100 * row[key]:.5f}" for key in ("mean_capture", "worst_capture")]
            + ["<- chosen" if row["chosen"] else ""]
            for row in study.rows
            if row["on_front"] or row["chosen"]
        ],
        "front",
    )
    yield f"Wrote all {len(study.rows)} nets and their plot to {study.out}\n"
    targets = f"{100 * study.mean_target:.10g} % on average and {100 * study.worst_target:.10g} %"
    if (choice := study.choice) is None:
        yield f"No net captures {targets} at worst: lower --harvest or --worst."
        return
    yield (
        f"The smallest to capture {targets} at worst is {choice['net']} {choice['activation']}.\n"
        f"On points that had no part in the choice: {100 * choice['test_mean_capture']:.4f} % and "
        f"{100 * choice['test_worst_capture']:.4f} %."
    )
    if study.model:
        yield f"Trained it into {study.model}, which the next `emit` uses."
    else:
        yield (
            f"To use it: mpptgen train --hidden {','.join(map(str, choice['hidden']))} "
            f"--activation {choice['activation']}"
        )
    yield "For `train` and `run` to keep it, put this under [training] in the config:"
    yield f'hidden = {choice["hidden"]}\nactivation = "{choice["activation"]}"'
