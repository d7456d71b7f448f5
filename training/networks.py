"""The two networks.

Both use plain 3x3 convolutions, which processors run several times closer to their peak than
the depthwise ones of mobile networks, in training and in ONNX Runtime alike.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkdex.methods.learned.inputs import FRAME

KINDS = ("logo", "signature", "stamp")
VECTOR = 256  # numbers that describe a mark


def conv(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(conv(width, width), conv(width, width)[:2])

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(x + self.body(x), inplace=True)


class Detector(nn.Module):
    """Ink (n, 1, h, w), sides divisible by 64, to (n, 7, h/16, w/16).

    A cell holds a logit for each kind, then its mark's centre as an offset in cells, then the
    logarithm of the mark's width and height in cells.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            conv(1, 16, 4, 6), conv(16, 32, 2), conv(32, 32), conv(32, 64, 2), Residual(64)
        )
        self.middle = nn.Sequential(conv(64, 96, 2), Residual(96))
        self.coarse = nn.Sequential(conv(96, 128, 2), Residual(128), conv(128, 96, size=1))
        self.merge = nn.Sequential(conv(96, 96), conv(96, 64, size=1))
        self.head = conv(64, 64)
        self.out = nn.Conv2d(64, len(KINDS) + 4, 1)
        self.out.bias.data = torch.tensor([-5.0] * len(KINDS) + [0, 0, 1.6, 1])

    def forward(self, ink: Tensor) -> Tensor:
        fine = self.fine(ink / 255)
        middle = self.middle(fine)
        middle = self.merge(middle + functional.interpolate(self.coarse(middle), scale_factor=2))
        features = self.head(fine + functional.interpolate(middle, scale_factor=2))
        with torch.autocast("cpu", enabled=False):
            return self.out(features.float())


class Embedder(nn.Module):
    """Framed ink (n, 1, 96, 192) to unit vectors. The head keeps the 3x6 grid."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 32, 4, 8),
            conv(32, 64, 2),
            Residual(64),
            conv(64, 128, 2),
            Residual(128),
            conv(128, 192, 2),
            Residual(192),
        )
        cells = (FRAME[0] // 32) * (FRAME[1] // 32)
        self.out = nn.Sequential(
            nn.Flatten(), nn.Linear(192 * cells, VECTOR, bias=False), nn.BatchNorm1d(VECTOR)
        )

    def forward(self, ink: Tensor) -> Tensor:
        return functional.normalize(self.out(self.body(ink / 255)).float())
