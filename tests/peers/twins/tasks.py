"""Whole forward passes and training steps, on a case that hrtfup_bench has written."""

import json

import torch
from torch import nn

from . import dunet, hrtfformer, layers

TRUSTED_BINS = dunet.CHANNELS // 2


class Case:
    """`name` is, for example, ["dunet", "compact", "train"]."""

    def __init__(self, name, path):
        self.model, self.preset, self.work = name
        self.tensors, metadata = layers.read(path)
        self.sizes, self.tuning, self.rate = (
            json.loads(metadata.get(key, "null")) for key in ("sizes", "tuning", "rate")
        )

    def given(self, name):
        """A copy, so that the file need not stay in memory; None if the case has none."""
        tensor = self.tensors.get("given." + name)
        return None if tensor is None else tensor.clone()


class HrtfformerToGrid(nn.Module):
    def __init__(self, case):
        super().__init__()
        self.network = layers.load(hrtfformer.HRTFformer(case.sizes), case.tensors)
        self.register_buffer("to_grid", case.given("to_grid"))
        self.inputs = (case.given("input"),)

    def forward(self, coefficients):
        return self.to_grid @ self.network(coefficients)


class CascadeToGrid(nn.Module):
    """AE-GAN, or with the U-Net before it, DUNet. Spectra are [batch, directions, channels]."""

    def __init__(self, case):
        super().__init__()
        sizes = case.sizes
        self.unet = dunet.UNet(*sizes["unet_widths"]) if case.model == "dunet" else None
        self.generator = dunet.Generator(sizes["generator"], (sizes["input_order"] + 1) ** 2)
        layers.load(self, case.tensors)
        for name in ("from_layout", "to_layout", "to_grid", "skip"):
            self.register_buffer(name, case.given(name))
        self.inputs = tuple(x for x in map(case.given, ("noisy", "filtered")) if x is not None)

    def coefficients(self, noisy, filtered=None):
        """Before the generator and after it."""
        sparse = self.from_layout @ noisy
        if self.unet:
            sparse = self.unet(sparse.mT).mT
        if filtered is not None:
            sparse = sparse + self.from_layout @ filtered
        dense = self.generator(sparse.mT).mT
        if self.skip is not None:
            by_channel = (self.to_layout @ sparse).permute(2, 1, 0).contiguous()
            dense = 0.1 * dense + torch.bmm(self.skip, by_channel).permute(2, 1, 0)
        return sparse, dense

    def forward(self, noisy, filtered=None):
        return self.to_grid @ self.coefficients(noisy, filtered)[1]


def to_grid(case):
    """The model that is timed in inference. Its `inputs` are the case's."""
    return (HrtfformerToGrid if case.model == "hrtfformer" else CascadeToGrid)(case)


def optimiser(module, rate, weight_decay=0):
    return torch.optim.AdamW(module.parameters(), rate, weight_decay=weight_decay, fused=True)


def descend(adam, loss):
    loss.backward()
    adam.step()
    adam.zero_grad()
    return loss.detach()


def hrtfformer_step(case, prepare):
    model = to_grid(case)
    adam = optimiser(model, case.rate, 1 if case.sizes["skip"] else 0)
    baseline_error, neighbours = case.given("baseline_error"), case.given("neighbours").long()

    @prepare
    def loss(coefficients):
        ears = (model(coefficients) + baseline_error).unflatten(-1, (2, -1))
        return hrtfformer.loss(ears[..., :TRUSTED_BINS].flatten(-2), neighbours)

    return lambda: descend(adam, loss(*model.inputs))


def cascade_step(case, prepare):
    model, tuning = to_grid(case), case.tuning
    judge = layers.load(dunet.Discriminator(case.preset), case.tensors, "discriminator.")
    adam = optimiser(model, case.rate, tuning["weight_decay"])
    judge_adam = optimiser(judge, tuning["discriminator_rate"] * case.rate)
    at_layout, on_grid, from_grid = map(case.given, ("at_layout", "on_grid", "from_grid"))
    coefficients = prepare(model.coefficients)

    @prepare
    def judge_loss(measured, generated):
        if_measured = dunet.cross_entropy(judge(measured.mT), 1)
        return if_measured + dunet.cross_entropy(judge(generated.mT), 0)

    @prepare
    def loss(sparse, dense, measured):
        error = model.to_grid @ dense - on_grid
        terms = {
            "lsd": hrtfformer.lsd_loss(error),
            "ild": hrtfformer.ild_loss(error),
            "cosine": dunet.channel_cosine_loss(dense.mT, measured.mT),
            "adversarial": dunet.cross_entropy(judge(dense.mT), 1),
        }
        if model.unet:
            terms["denoising"] = dunet.denoising_loss(sparse, model.from_layout @ at_layout)
        return sum(tuning[name] * term for name, term in terms.items())

    def step():
        sparse, dense = coefficients(*model.inputs)
        measured = from_grid @ on_grid
        judge.requires_grad_(True)
        descend(judge_adam, judge_loss(measured, dense.detach()))
        judge.requires_grad_(False)
        return descend(adam, loss(sparse, dense, measured))

    return step


def training_step(case, prepare=lambda function: function):
    """A function that takes one step and returns its loss. `prepare` may compile its parts."""
    return (hrtfformer_step if case.model == "hrtfformer" else cascade_step)(case, prepare)
