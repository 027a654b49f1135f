"""An exported twin in ONNX Runtime, in a process without PyTorch: ONNX_FILE CASE_FILE."""

import os
import sys

import onnxruntime
from safetensors import safe_open

from .serving import serve


def main(model, case):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ["OMP_NUM_THREADS"])
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    stored_as = {"coefficients": "input", "noisy": "noisy", "filtered": "filtered"}
    with safe_open(case, "numpy") as file:
        inputs = {
            each.name: file.get_tensor("given." + stored_as[each.name])
            for each in session.get_inputs()
        }
    serve(lambda: session.run(None, inputs)[0], lambda output: output.ravel().tolist())


if __name__ == "__main__":
    main(*sys.argv[1:])
