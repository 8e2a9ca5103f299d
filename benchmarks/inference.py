"""Each net is fitted to maximum power points of the reference panel and quantized. Instructions are
the most that one call took on the emulated core, over 100 inputs in and out of the trained range;
ours include the clamping and scaling of the inputs. emlearn's C for the same net is built by the
same compiler with the same flags, and is given the FPU on the M4; its `tanhf` is written in terms
of `expf`. The error is the largest against float64 over 20,000 random inputs, as a share of the
output's range. Capture is the share of Pmpp at the default net's integer voltage, on 20,000 unseen
points of the nominal panel.

**CMSIS-NN's figures are quoted, not measured in this run.** They come from an unpublished count of
its int8 kernels, made outside this project with the better of gcc and clang at -O2.
"""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import emlearn
import numpy as np
from emlearn.net import c_generate_net_loadable

from benchmarks.harness import Row
from mpptgen.codegen import net_sources, quantize_predictor
from mpptgen.config import Config
from mpptgen.hil.profiler import Calls, count_calls
from mpptgen.nets import Architecture, Array, Channel, Net, Regressor, scale_columns
from mpptgen.nets.adam import fit_adam
from mpptgen.nets.levenberg import fit_lm
from mpptgen.project import Project
from mpptgen.quantize import quantize
from mpptgen.toolchain.cortex import link_cortex
from mpptgen.toolchain.zig import write_sources
from mpptgen.training import captured_share, current_model, random_points

CPUS = {"M0+": "cortex-m0plus", "M4": "cortex-m4"}
NETS = {  # with CMSIS-NN's quoted count on each CPU
    Architecture((3, 8, 1), "sigmoid"): {"M0+": 1530, "M4": 804},
    Architecture((2, 10, 1), "tanh"): {"M0+": 1664, "M4": 953},
    Architecture((4, 64, 32, 1), "relu"): {"M0+": 23_074, "M4": 9514},
}
INPUTS = ("poa_global", "temp_cell", "i_mp", "p_mp")

# There is no libc for a bare core, and emlearn needs only this much of one.
EMLEARN_SUPPORT = {
    "math.h": 'float expf(float), fabsf(float), logf(float);\n#define NAN __builtin_nanf("")\n'
    "#define INFINITY __builtin_inff()\n"
    "static inline float tanhf(float x) { return 1 - 2 / (expf(2 * x) + 1); }\n",
    "stdio.h": "typedef void FILE;\n#define fprintf(...) 0\n#define printf(...) 0\n",
    "stdlib.h": "",
}
EMLEARN_FPU = {
    "M0+": (),
    "M4": ("-target", "thumb-freestanding-eabihf", "-mcpu=cortex_m4+vfp4d16sp"),
}


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as scratch:
        project = Project.from_config(Config(), scratch)
        yield from capture(project)
        for shape, counts in NETS.items():
            yield from speed_and_error(fitted(project, shape), counts)


def capture(project: Project) -> Iterable[Row]:
    regressor = current_model(project).regressor
    points = random_points(project, 20_000, seed=2024)
    x = np.column_stack([points[channel.name] for channel in regressor.inputs])
    net = quantize_predictor(regressor)
    share = 100 * captured_share(project.panel, points, net.predict(x)[:, 0])
    for what, value in (("mean", share.mean()), ("worst", share.min())):
        yield Row(f"quantized capture, {what}", f"{value:.5f} %")
    same_inputs = net.counts(x) * [channel.lsb for channel in net.inputs]
    error_mv = 1000 * np.abs(net.predict(x) - regressor(same_inputs)).max()
    yield Row("default net: largest quantization error", f"{error_mv:.1f} mV")


def fitted(project: Project, shape: Architecture) -> Regressor:
    points = random_points(project, 2000, seed=1)
    inputs = tuple(Channel.spanning(name, points[name]) for name in INPUTS[: shape.sizes[0]])
    outputs = (Channel.spanning("v_mp", points["v_mp"]),)
    x, y = scale_columns(inputs, points), scale_columns(outputs, points)
    if shape.activation == "relu":
        fit = fit_adam(shape.random_net(), x, y, epochs=50)
    else:
        fit = fit_lm(shape.random_net(), x, y, ridge=1e-6)
    return Regressor(fit.net, inputs, outputs)


def speed_and_error(regressor: Regressor, counts: dict[str, int]) -> Iterable[Row]:
    name = f"{regressor.net.architecture} {regressor.net.activation}"
    net = quantize(regressor)
    scaled = np.random.default_rng(0).uniform(-1.1, 1.1, (20_000, len(net.inputs)))
    x = np.column_stack([c.unscale(s) for c, s in zip(regressor.inputs, scaled.T, strict=True)])
    for core, cmsis in counts.items():
        rows = net.counts(x[:100])
        ours = run(net_sources(regressor, "net"), core, rows)
        assert np.array_equal(ours.outputs, net(rows)), "the C differs from its reference"
        worst, peer = (
            ours.instructions.max(),
            emlearn_instructions(regressor.net, core, scaled[:100]),
        )
        peers = f"emlearn {peer:,}; CMSIS-NN {cmsis:,} (quoted)"
        yield Row(f"{name}: instructions, {core}", f"{worst:,}", peers)
    output = regressor.outputs[0]
    error = np.abs(net.predict(x) - regressor(x)).max() / (output.high - output.low)
    yield Row(f"{name}: error", f"{error:.1e}", "CMSIS-NN 2e-2 to 5e-2 (quoted)")


def emlearn_instructions(net: Net, core: str, x: Array) -> int:
    names = {"sigmoid": "logistic", "linear": "identity"}
    activations = [names.get(name, name) for name in net.activations]
    code = c_generate_net_loadable(activations, net.weights, net.biases, "model")
    code += f"void net_run(const float *x, float *y) {{ *y = model_regress1(x, {x.shape[1]}); }}\n"
    flags = ("-w", "-I", emlearn.includedir, *EMLEARN_FPU[core])
    calls = run(EMLEARN_SUPPORT | {"net.c": code}, core, x.astype(np.float32).view(np.int32), flags)
    answers = calls.outputs.astype(np.int32).view(np.float32)
    assert np.allclose(answers, net(x), atol=1e-3), "emlearn did not compute this net"
    return int(calls.instructions.max())


def run(sources: dict[str, str], core: str, rows: Array, flags: tuple[str, ...] = ()) -> Calls:
    with TemporaryDirectory() as scratch:
        write_sources(sources, Path(scratch))
        elf = link_cortex(Path(scratch), list(sources), CPUS[core], "net_run", flags)
    return count_calls(elf, CPUS[core], "net_run", rows, ("input", "output"), output_words=1)
