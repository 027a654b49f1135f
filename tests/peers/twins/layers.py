"""Layers that the twins share. Feature maps are [batch, channels, length], as PyTorch likes."""

import json

import torch
from safetensors import safe_open
from torch import nn


class Conv(nn.Conv1d):
    """Our files hold its weight as [kernel, in, out]."""

    stored_axes = (2, 1, 0)


class ConvT(nn.ConvTranspose1d):
    """Our files hold its weight as [kernel, in, out]."""

    stored_axes = (1, 2, 0)


class Linear(nn.Linear):
    """Our files hold its weight as [1, in, out]."""

    stored_axes = (2, 1, 0)


class ConvBlock(nn.Module):
    def __init__(self, conv, channels):
        super().__init__()
        self.conv = conv
        self.norm = nn.BatchNorm1d(channels)
        self.slope = nn.Parameter(torch.tensor([0.25]))

    def forward(self, x):
        return torch.prelu(self.norm(self.conv(x)), self.slope)


class BackProjection(nn.Module):
    def __init__(self, there, back, channels, maps):
        super().__init__()
        self.there, self.back, self.correct = (
            ConvBlock(kind(channels, channels, 4, 2, 1, bias=False), channels)
            for kind in (there, back, there)
        )
        if maps > 1:
            self.merge = ConvBlock(Conv(maps * channels, channels, 1, bias=False), channels)

    def forward(self, maps):
        x = self.merge(torch.cat(maps, 1)) if len(maps) > 1 else maps[0]
        y = self.there(x)
        return y + self.correct(self.back(y) - x)


class ProjectionUnit(nn.Module):
    def __init__(self, channels, stages):
        super().__init__()
        self.up = nn.ModuleList(BackProjection(ConvT, Conv, channels, t) for t in range(stages))
        self.down = nn.ModuleDict(
            {str(t): BackProjection(Conv, ConvT, channels, t) for t in range(1, stages)}
        )
        self.output = ConvBlock(Conv(stages * channels, channels, 3, 1, 1, bias=False), channels)

    def forward(self, x):
        high, low = [self.up[0]([x])], []
        for stage, down in self.down.items():
            low.insert(0, down(high))
            high.insert(0, self.up[int(stage)](low))
        return self.output(torch.cat(high, 1))


def read(path):
    """A safetensors file's tensors and metadata."""
    with safe_open(path, "pt") as file:
        return {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118


def read_model(path):
    tensors, metadata = read(path)
    return tensors, json.loads(metadata["sizes"])


def counterparts(twin, tensors, prefix):
    """Each of the twin's tensors beside ours of that name, in the twin's layout."""
    norm_names = {"weight": "gain", "running_mean": "mean", "running_var": "variance"}
    for name, own in twin.state_dict(keep_vars=True).items():
        path, _, leaf = name.rpartition(".")
        module = twin.get_submodule(path)
        if isinstance(module, nn.BatchNorm1d):
            name = f"{path}.{norm_names.get(leaf, leaf)}"
        if leaf == "num_batches_tracked" or (prefix == "gradient." and not own.requires_grad):
            continue
        ours = tensors[prefix + name]
        if leaf == "weight" and hasattr(module, "stored_axes"):
            ours = ours.permute(module.stored_axes)
        yield name, own, ours.reshape(own.shape)


def load(twin, tensors, prefix="network."):
    pairs = list(counterparts(twin, tensors, prefix))
    assert {prefix + name for name, _, _ in pairs} == {n for n in tensors if n.startswith(prefix)}
    for _, own, ours in pairs:
        own.data.copy_(ours)
    return twin


def assert_close(ours, theirs, name=""):
    """To 1e-4 of the norm. The floor is for gradients that are zero but for rounding."""
    assert (ours - theirs).norm() <= 1e-4 * theirs.norm() + 1e-10, name


def assert_same_gradients(twin, results):
    for name, own, ours in counterparts(twin, results, "gradient."):
        assert_close(ours, own.grad, name)
