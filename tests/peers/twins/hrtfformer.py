"""HRTFformer. Tokens are [batch, length, channels] outside the convolutions."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import sph_harm_y
from torch import nn

from .layers import Conv, ConvBlock, Linear, ProjectionUnit


def scale_tokens(x):
    return F.rms_norm(x, x.shape[-1:], eps=1e-8)


class AttentionBlock(nn.Module):
    def __init__(self, sizes, width):
        super().__init__()
        self.head_size = sizes["head_size"]
        self.query = Linear(width, sizes["heads"] * self.head_size, bias=False)
        self.key = Linear(width, sizes["groups"] * self.head_size, bias=False)
        self.value = Linear(width, sizes["groups"] * self.head_size, bias=False)
        self.output = Linear(sizes["heads"] * self.head_size, width, bias=False)
        rates = 10000.0 ** -(torch.arange(0, self.head_size, 2).double() / self.head_size)
        angles = torch.outer(torch.arange(512).double(), rates)
        turns = torch.stack([angles.cos(), angles.sin()], -1).to(torch.get_default_dtype())
        self.register_buffer("turns", turns, persistent=False)

    def rotate(self, x):
        pairs, turns = x.unflatten(-1, (-1, 2)), self.turns[: x.shape[-2]]
        if torch.compiler.is_compiling():  # compilers fuse real arithmetic, but not complex
            (a, b), (cos, sin) = pairs.unbind(-1), turns.unbind(-1)
            return torch.stack([a * cos - b * sin, a * sin + b * cos], -1).flatten(-2)
        turned = torch.view_as_complex(pairs) * torch.view_as_complex(turns)
        return torch.view_as_real(turned).flatten(-2)

    def forward(self, x):
        q, k, v = (
            layer(x).unflatten(-1, (-1, self.head_size)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        mixed = F.scaled_dot_product_attention(self.rotate(q), self.rotate(k), v, enable_gqa=True)
        return scale_tokens(x + self.output(mixed.transpose(1, 2).flatten(2)))


class EncoderStage(nn.Module):
    def __init__(self, sizes, width, out, stride):
        super().__init__()
        self.attention = AttentionBlock(sizes, width)
        self.widen = Linear(width, sizes["feed_forward_ratio"] * width)
        self.narrow = Linear(sizes["feed_forward_ratio"] * width, width)
        self.conv = Conv(width, out, 3, stride, 1)
        self.norm = nn.BatchNorm1d(out)

    def forward(self, x):
        x = self.attention(x)
        x = scale_tokens(x + self.narrow(F.relu(self.widen(x))))
        return self.norm(F.gelu(self.conv(x.mT))).mT


class DecoderBlock(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.attention = AttentionBlock(sizes, sizes["decoder_width"])
        self.projection = ProjectionUnit(sizes["decoder_width"], sizes["projection_stages"])

    def forward(self, x):
        return self.projection(self.attention(x).mT).mT


class HRTFformer(nn.Module):
    """[batch, input coefficients, 256] to [batch, 484, 256]."""

    def __init__(self, sizes):
        super().__init__()
        widths = [256, *sizes["encoder_widths"]]
        halvings = sizes["input_order"] - 1
        self.encoder = nn.Sequential(
            *(EncoderStage(sizes, *widths[i : i + 2], 2 if i < halvings else 1) for i in range(4))
        )
        hidden, seed = sizes["latent_hidden"], 16 * sizes["decoder_width"]
        self.hidden = ConvBlock(Linear(widths[-1], hidden), hidden)
        self.latent = Linear(hidden, sizes["latent"])
        self.seed = ConvBlock(Linear(sizes["latent"], seed), seed)
        self.decoder = nn.Sequential(*(DecoderBlock(sizes) for _ in range(5)))
        self.head = Conv(sizes["decoder_width"], 256, 3, 1, 1)

    def forward(self, x):
        latent = self.latent(self.hidden(self.encoder(x).mean(1)))
        tokens = self.decoder(self.seed(latent).unflatten(1, (16, -1)))
        return self.head(tokens[:, :484].mT).mT


def harmonics(grid, order=21):
    """Real and orthonormal, without the Condon-Shortley sign: [directions, coefficients]."""
    azimuth, elevation = np.radians(grid.numpy()).T
    columns = []
    for degree in range(order + 1):
        for m in range(-degree, degree + 1):
            y = (-1) ** m * sph_harm_y(degree, abs(m), np.pi / 2 - elevation, azimuth)
            columns.append(y.real if m == 0 else np.sqrt(2) * (y.real if m > 0 else y.imag))
    return torch.from_numpy(np.stack(columns, 1)).to(torch.get_default_dtype())


def lsd_loss(error):
    """`error` is estimate - truth in dB, here and below: [batch, directions, left | right]."""
    ears = error.unflatten(-1, (2, -1))
    return torch.linalg.vector_norm(ears, dim=-1).mean() / ears.shape[-1] ** 0.5


def ild_loss(error):
    return F.l1_loss(*error.chunk(2, -1))


def loss(error, neighbours):
    """Equations 8 to 11."""
    around = sum(error.index_select(1, side) for side in neighbours.T) / 4
    return lsd_loss(error) + ild_loss(error) + F.mse_loss(error, around)
