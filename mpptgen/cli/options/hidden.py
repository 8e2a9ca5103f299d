"""What an emulated board is really wired to."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from mpptgen.hil.emulator.hidden import HiddenHardware

HiddenPlantOption = Annotated[
    str | None,
    typer.Option(
        "--plant",
        metavar="NAME",
        help="The emulated board's parts and panel: ideal (the default), careful, modern, hobby, "
        "nominal, or random:SEED.",
    ),
]
HiddenOption = Annotated[
    list[str] | None,
    typer.Option(
        "--hidden",
        metavar="KEY=VALUE",
        help="Change that plant, as in c_in_scale=1.5, v_out.gain=0.8, i_pv.gain=-1, "
        "swap=v_pv,v_out, gate=inverted or light_w_m2=300.",
    ),
]


def chosen_hardware(plant: str | None, changes: list[str] | None) -> "HiddenHardware | None":
    from mpptgen.hil.emulator.hidden import HiddenHardware

    return HiddenHardware.parse(plant or "ideal", changes or ()) if plant or changes else None
