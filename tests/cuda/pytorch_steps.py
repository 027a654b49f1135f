"""Times HRTFformer's training step in eager PyTorch, beside each of ours.

Standard input is the output of hrtfup_cuda_timings. PyTorch's batch is ready on the device, where
ours is made on the host in every step, so the ratio favours PyTorch.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).parent.parent / "peers"))
from twins import hrtfformer  # noqa: E402

BATCH, DIRECTIONS, COEFFICIENTS, CHANNELS = 8, 793, 484, 256


def step_ms(sizes, backend):
    """The median of up to 20 steps or 10 s, after three to warm up."""
    in_tf32 = backend == "cuda-tf32"
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = in_tf32
    torch.manual_seed(1)
    with torch.device(backend.removesuffix("-tf32")):
        model = hrtfformer.HRTFformer(sizes)
        seen = torch.randn(BATCH, (sizes["input_order"] + 1) ** 2, CHANNELS)
        truth = torch.randn(BATCH, DIRECTIONS, CHANNELS)
        basis = torch.randn(DIRECTIONS, COEFFICIENTS) / COEFFICIENTS**0.5
        neighbours = torch.randint(DIRECTIONS, (DIRECTIONS, 4))
    adam = torch.optim.Adam(model.parameters(), 2e-4, fused=True)

    def step():
        start = time.perf_counter()
        loss = hrtfformer.loss(basis @ model(seen) - truth, neighbours)
        loss.backward()
        adam.step()
        adam.zero_grad()
        loss.item()
        return time.perf_counter() - start

    for _ in range(3):
        step()
    times = []
    while len(times) < 20 and sum(times) < 10:
        times.append(step())
    return 1000 * statistics.median(times)


def main():
    print("PyTorch", torch.__version__)
    sizes = {}
    for line in sys.stdin:
        match line.split():
            case ["sizes", preset, text]:
                sizes[preset] = json.loads(text)
            case ["step", "hrtfformer", preset, backend, ours, "ms"]:
                theirs = step_ms(sizes[preset], backend)
                ratio = theirs / float(ours)
                print(f"{preset:7} {backend:9} {theirs:9.2f} ms, {ratio:.2f} times our {ours} ms")


if __name__ == "__main__":
    main()
