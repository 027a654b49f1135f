"""A model's twin in PyTorch: eager|compile|export MODEL PRESET WORK CASE_FILE [FOLDER].

`export` leaves an ONNX file in FOLDER, unless it is there, and prints its path.
"""

import math
import shutil
import sys
import zlib
from pathlib import Path

import torch
import twins
from torch.utils.flop_counter import FlopCounterMode
from twins import hrtfformer, layers, tasks

from .serving import REPLIES, serve

# The counter does not know the CPU's fused attention. Its backward pass needs four products.
FUSED_ATTENTION = {
    torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: (
        lambda query, key, *_, **__: 2 * 2 * math.prod(query) * key[-2]
    ),
    torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward: (
        lambda _, query, key, *__, **___: 4 * 2 * math.prod(query) * key[-2]
    ),
}


class CountedOnce:
    """Counts the operations of the first run, which only warms up."""

    def __init__(self, run):
        self.run, self.flop = run, None

    def __call__(self):
        if self.flop is not None:
            return self.run()
        with FlopCounterMode(display=False, custom_mapping=FUSED_ATTENTION) as counter:
            result = self.run()
        self.flop = counter.get_total_flops()
        return result


def compiled(function):
    # Freezing folds batch norm and packs the weights. It applies only without gradients.
    return torch.compile(function, dynamic=False, fullgraph=True, options={"freezing": True})


def compiled_work_of(case):
    if (case.preset, case.work) != ("paper", "train"):
        return work_of(case, compiled)
    # Compiling these hundreds of layers whole takes far longer than all the rest of the benchmark.
    # So each repeated block is compiled by itself, as PyTorch advises for large models.
    torch.compiler.config.recompile_limit = 64
    for block in (layers.ConvBlock, hrtfformer.AttentionBlock):
        block.forward = torch.compile(block.forward, fullgraph=True)
    return work_of(case)


def work_of(case, prepare=lambda function: function):
    if case.work == "train":
        return tasks.training_step(case, prepare)
    model = tasks.to_grid(case).eval().requires_grad_(False)
    forward = torch.inference_mode()(prepare(model))
    return lambda: forward(*model.inputs)


def export(case, folder):
    model = tasks.to_grid(case).eval()
    sources = sorted(Path(twins.__file__).parent.glob("*.py"))
    key = zlib.crc32(torch.__version__.encode() + b"".join(map(Path.read_bytes, sources)))
    for weight in model.parameters():
        key = zlib.crc32(weight.detach().numpy(), key)
    path = folder / f"{key:08x}.onnx"
    if not path.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        draft = folder / "draft.onnx"
        torch.onnx.export(model, model.inputs, draft, verbose=False)
        draft.rename(path)
    print(path, file=REPLIES)


def main(form, model, preset, work, path, folder=None):
    for fill in ("kaiming_uniform_", "uniform_"):  # every weight is loaded, so none need be drawn
        setattr(torch.nn.init, fill, lambda tensor, *_, **__: tensor)
    case = tasks.Case([model, preset, work], path)
    if form == "export":
        export(case, Path(folder))
        return
    run = CountedOnce(work_of(case)) if form == "eager" else compiled_work_of(case)
    del case.tensors
    serve(run, lambda result: result.flatten().tolist(), flop=lambda: run.flop)


if __name__ == "__main__":
    main(*sys.argv[1:])
