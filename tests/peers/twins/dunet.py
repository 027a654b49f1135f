"""The U-Net and AE-GAN. Feature maps are [batch, channels, length]."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import nn

from .layers import Conv, ConvBlock, ConvT, Linear, ProjectionUnit

CHANNELS = 232
DISCRIMINATORS = {  # Widths, strides, hidden width, and minibatch kernels and their size.
    "compact": ([16, 16, 32, 32], [2, 2, 2, 2], 64, 16, 4),
    "paper": (
        [64, 64, 64, 128, 128, 256, 256, 512, 512],
        [1, 1, 2, 1, 2, 1, 2, 1, 2],
        512,
        100,
        20,
    ),
}


class Normalised(nn.Module):
    def __init__(self, conv):
        super().__init__()
        self.conv = conv
        self.norm = nn.BatchNorm1d(conv.weight.shape[0])

    def forward(self, x):
        return self.norm(self.conv(x))


def conv3(width, out, stride=1):
    return Conv(width, out, 3, stride, 1, bias=False)


class DoubleConv(nn.Module):
    def __init__(self, width, out, stride=1):
        super().__init__()
        self.first = Normalised(conv3(width, out, stride))
        self.second = Normalised(conv3(out, out))

    def forward(self, x):
        return self.second(self.first(x).relu()).relu()


class UNet(nn.Module):
    def __init__(self, top, middle, bottom):
        super().__init__()
        self.down = nn.ModuleList(
            [DoubleConv(CHANNELS, top), DoubleConv(top, middle, 2), DoubleConv(middle, bottom, 2)]
        )
        self.up = nn.ModuleList([ConvT(middle, top, 2, 2), ConvT(bottom, middle, 2, 2)])
        self.merge = nn.ModuleList(DoubleConv(2 * width, width) for width in (top, middle))
        self.head = Conv(top, CHANNELS, 1)

    def rise(self, level, across, below):
        grown = self.up[level](below)[..., : across.shape[-1]]
        return self.merge[level](torch.cat([across, grown], 1))

    def forward(self, x):
        top = self.down[0](x)
        middle = self.down[1](top)
        return self.head(self.rise(0, top, self.rise(1, middle, self.down[2](middle))))


class ChannelAttention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.squeeze = Linear(width, max(4, width // 16), bias=False)
        self.excite = Linear(max(4, width // 16), width, bias=False)

    def forward(self, x):
        gate = self.excite(self.squeeze(x.mean(-1) + x.amax(-1)).relu()).sigmoid()
        return x * gate[..., None]


class ResidualBlock(DoubleConv):
    def __init__(self, width, out, stride):
        super().__init__(width, out, stride)
        self.attention = ChannelAttention(out)
        self.slope = nn.Parameter(torch.zeros(1))
        same = width == out and stride == 1
        self.shortcut = (
            nn.Identity() if same else Normalised(Conv(width, out, 1, stride, bias=False))
        )

    def forward(self, x):
        change = self.attention(self.second(self.first(x).prelu(self.slope)))
        return (self.shortcut(x) + change).prelu(self.slope)


class Encoder(nn.Module):
    def __init__(self, sizes, tokens):
        super().__init__()
        width, hidden = sizes["stem_width"], sizes["latent_hidden"]
        self.stem = ConvBlock(conv3(CHANNELS, width), width)
        self.block = nn.Sequential()
        for out, stride in [(width, 1), *((sizes["encoder_width"], s) for s in sizes["strides"])]:
            self.block.extend([ResidualBlock(width, out, stride), ResidualBlock(out, out, 1)])
            width, tokens = out, -(-tokens // stride)
        self.hidden = ConvBlock(Linear(tokens * width, hidden, bias=False), hidden)
        self.latent = Linear(hidden, sizes["latent"])

    def forward(self, x):
        return self.latent(self.hidden(self.block(self.stem(x)).mT.flatten(1)))


class Generator(nn.Module):
    def __init__(self, sizes, tokens):
        super().__init__()
        width = sizes["decoder_width"]
        self.encoder = Encoder(sizes, tokens)
        self.seed = Normalised(Linear(sizes["latent"], 16 * sizes["seed_width"], bias=False))
        self.narrow = Conv(sizes["seed_width"], width, 3, 1, 1)
        self.slope = nn.Parameter(torch.zeros(1))
        self.decoder = nn.Sequential(
            *(ProjectionUnit(width, sizes["projection_stages"]) for _ in range(5))
        )
        self.head = Conv(width, CHANNELS, 3, 1, 1)

    def forward(self, x):
        seed = self.seed(self.encoder(x)).relu().unflatten(1, (16, -1)).mT
        return self.head(self.decoder(self.narrow(seed).prelu(self.slope))[..., :484])


class MinibatchDiscrimination(nn.Module):
    def __init__(self, width, kernels, size):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(width, kernels, size))

    def forward(self, x):
        points = torch.einsum("nw,wks->kns", x, self.weight)
        closeness = torch.exp(-torch.cdist(points, points, p=1)) * (1 - torch.eye(len(x)))
        return torch.cat([x, closeness.sum(-1).T], 1)


class Discriminator(nn.Module):
    def __init__(self, preset="compact"):
        super().__init__()
        widths, strides, hidden, kernels, kernel_size = DISCRIMINATORS[preset]
        first, *others = (
            conv3(*pair, stride)
            for pair, stride in zip(pairwise([CHANNELS, *widths]), strides, strict=True)
        )
        self.first = first
        self.layer = nn.ModuleDict({str(i): Normalised(conv) for i, conv in enumerate(others, 1)})
        self.features = Linear(31 * widths[-1], hidden)  # 484 tokens, halved four times
        self.minibatch = MinibatchDiscrimination(hidden, kernels, kernel_size)
        self.hidden = Linear(hidden + kernels, hidden)
        self.logit = Linear(hidden, 1)

    def forward(self, x):
        for layer in [self.first, *self.layer.values()]:
            x = F.leaky_relu(layer(x), 0.2)
        x = self.minibatch(self.features(x.mT.flatten(1)))
        return self.logit(F.leaky_relu(self.hidden(x), 0.2))


class DUNet(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.unet = UNet(*sizes["unet_widths"])
        self.generator = Generator(sizes["generator"], (sizes["input_order"] + 1) ** 2)
        self.discriminator = Discriminator()


def cosine(a, b):
    """Along the last axis. The floor is ours, which matters where a channel is almost silent."""
    powers = a.square().mean(-1) * b.square().mean(-1)
    return (a * b).mean(-1) * (powers + 1e-8).rsqrt()


def denoising_loss(denoised, clean):
    """Equations 5 and 6."""
    return F.l1_loss(denoised, clean) + (1 - cosine(denoised.flatten(1), clean.flatten(1))).mean()


def channel_cosine_loss(generated, measured):
    return (1 - cosine(generated, measured)).square().mean(1).sqrt().mean()


def cross_entropy(logits, label):
    return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, label))
