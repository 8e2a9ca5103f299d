"""A Unicorn engine for a core. Import it only in an emulator's own process."""

from typing import Any

from unicorn import UC_ARCH_ARM, UC_ARCH_RISCV, UC_MODE_RISCV32, UC_MODE_THUMB
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv
from unicorn.unicorn_py3.unicorn import Uc

RISCV = "rv32imc"
_MODELS = {
    "cortex-m0plus": arm.UC_CPU_ARM_CORTEX_M0,
    "cortex-m4": arm.UC_CPU_ARM_CORTEX_M4,
    "cortex-m33": arm.UC_CPU_ARM_CORTEX_M33,
    RISCV: riscv.UC_CPU_RISCV32_SIFIVE_E31,  # IMAC, with no float
}


def new_engine(cpu: str) -> Any:
    engine = Uc(UC_ARCH_RISCV, UC_MODE_RISCV32) if cpu == RISCV else Uc(UC_ARCH_ARM, UC_MODE_THUMB)
    engine.ctl_set_cpu_model(_MODELS[cpu])
    return engine
