"""The networks.

All use plain 3x3 convolutions, which processors run several times closer to
their peak than the depthwise ones of mobile networks.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkdex.marks import KINDS
from inkdex.methods.learned.inputs import FRAME

VECTOR = 256  # numbers that describe a mark
STROKE_WEIGHT = 6  # pooled features are all positive, so they vary far less than their length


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
    """Ink (n, 1, h, w) and chroma (n, 2, h/2, w/2), sides divisible by 64, to (n, 15, h/16, w/16).

    For each kind, a cell holds a logit, then the mark's centre as an offset in cells, then the
    logarithm of its width and height in cells. So a seal and a signature can share a cell.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            conv(1, 16, 4, 6), conv(32, 32, 2), conv(32, 32), conv(32, 64, 2), Residual(64)
        )
        self.colour = conv(2, 16, 2, 4)
        self.middle = nn.Sequential(conv(64, 96, 2), Residual(96))
        self.coarse = nn.Sequential(conv(96, 128, 2), Residual(128), conv(128, 96, size=1))
        self.context = Residual(96)
        self.merge = nn.Sequential(conv(96, 96), conv(96, 64, size=1))
        self.head = conv(64, 64)
        self.refine = Residual(64)
        self.out = nn.Conv2d(64, 5 * len(KINDS), 1)

    def forward(self, ink: Tensor, chroma: Tensor) -> Tensor:
        fine = self.fine[0](ink / 255)
        fine = torch.cat([fine, self.colour(chroma / 32)], 1)
        for layer in list(self.fine)[1:]:
            fine = layer(fine)
        middle = self.middle(fine)
        middle = middle + functional.interpolate(self.coarse(middle), scale_factor=2)
        middle = self.merge(self.context(middle))
        features = self.refine(self.head(fine + functional.interpolate(middle, scale_factor=2)))
        with torch.autocast(ink.device.type, enabled=False):
            return self.out(features.float())


class Segmenter(nn.Module):
    """A U-Net that draws one signature without what crosses it, on the detector's early layers.

    Ink (n, 1, h, w), chroma (n, 2, h/2, w/2) and the signature's rough box (n, 1, h/4, w/4), sides
    divisible by 32, to the logits of its strokes (n, 1, h, w) and of its being a signature at all.
    """

    def __init__(self) -> None:
        super().__init__()
        detector = Detector()
        self.fine, self.colour, self.middle = detector.fine, detector.colour, detector.middle
        self.asked = conv(1, 64, 4, 8)
        self.detail, self.hue = conv(1, 8, 2, 4), conv(2, 8, size=1)
        self.up16 = nn.Sequential(
            conv(64 + 96 + 64, 64, size=1), conv(64, 64), conv(64, 32, size=1)
        )
        self.up8 = nn.Sequential(conv(32 + 32, 32), conv(32, 16, size=1))
        self.up4 = nn.Sequential(conv(16 + 32, 16), conv(16, 16), conv(16, 8, size=1))
        self.up2 = conv(8 + 8, 16)
        self.out = nn.Conv2d(16, 4, 1)
        self.verdict = nn.Sequential(
            conv(96, 96, size=1), nn.AdaptiveAvgPool2d(1), nn.Conv2d(96, 1, 1)
        )

    def forward(self, ink: Tensor, chroma: Tensor, box: Tensor) -> tuple[Tensor, Tensor]:
        def doubled(x: Tensor) -> Tensor:
            return functional.interpolate(x, scale_factor=2)

        ink, chroma = ink / 255, chroma / 32
        at4 = torch.cat([self.fine[0](ink), self.colour(chroma)], 1)
        at8 = self.fine[2](self.fine[1](at4))
        at16, asked = self.fine[4](self.fine[3](at8)), self.asked(box)
        at32 = self.middle(at16 + asked / 4)
        x = self.up16(torch.cat([at16, doubled(at32), asked], 1))
        x = self.up8(torch.cat([doubled(x), at8], 1))
        x = self.up4(torch.cat([doubled(x), at4], 1))
        x = self.up2(torch.cat([doubled(x), self.detail(ink) + self.hue(chroma)], 1))
        return functional.pixel_shuffle(self.out(x).float(), 2), self.verdict(at32).float()


class Orientation(nn.Module):
    """Ink (n, 1, h, w) to a logit for each number of quarter turns that the page has had.

    Each cell votes, and says how much its vote counts, so that a sparse page is as sure as a full.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 16, 4, 6), conv(16, 32, 2), conv(32, 48, 2), conv(48, 64, 2), conv(64, 64)
        )
        self.out = nn.Conv2d(64, 5, 1)

    def forward(self, ink: Tensor) -> Tensor:
        cells = self.out(self.body(ink / 255)).float().flatten(2)
        return (cells[:, :4] * cells[:, 4:].softmax(2)).sum(2)


class Embedder(nn.Module):
    """Framed ink (n, 1, 96, 192) to unit vectors.

    One head keeps the 3x6 grid and so knows the layout. The other pools over the whole frame and
    so knows the strokes, wherever they lie. Each has its own loss, and `mix` joins them afterwards.
    """

    def __init__(self) -> None:
        super().__init__()
        self.early = nn.Sequential(
            conv(1, 32, 4, 8), conv(32, 64, 2), Residual(64), conv(64, 128, 2), Residual(128)
        )
        self.late = nn.Sequential(conv(128, 192, 2), Residual(192))
        self.strokes = nn.ModuleList([conv(128, 256, size=1), conv(192, 384, size=1)])
        cells = (FRAME[0] // 32) * (FRAME[1] // 32)
        self.layout_head, self.stroke_head = (
            nn.Sequential(nn.Linear(inputs, VECTOR, bias=False), nn.BatchNorm1d(VECTOR))
            for inputs in (192 * cells, 256 + 384)
        )
        self.mix = nn.Linear(VECTOR + 256 + 384, VECTOR).requires_grad_(False)

    def features(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """The layout vector, and the pooled strokes before their head."""
        early = self.early(ink / 255)
        late = self.late(early)
        pooled = [
            layer(x).mean((2, 3)) for layer, x in zip(self.strokes, (early, late), strict=True)
        ]
        return self.layout_head(late.flatten(1)), torch.cat(pooled, 1)

    def heads(self, ink: Tensor) -> list[Tensor]:
        layout, strokes = self.features(ink)
        return [functional.normalize(x.float()) for x in (layout, self.stroke_head(strokes))]

    def joined(self, ink: Tensor) -> Tensor:
        layout, strokes = self.features(ink)
        return torch.cat(
            [functional.normalize(layout), STROKE_WEIGHT * functional.normalize(strokes)], 1
        )

    def forward(self, ink: Tensor) -> Tensor:
        return functional.normalize(self.mix(self.joined(ink)))


class Comparer(nn.Module):
    """An aligned pair (n, 2, h, w) to a logit for each 8x8 cell: was it changed, beyond wear?

    Every cell also hears a summary of the whole pair, which tells how worn the copies are.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(2, 16, 2, 4), conv(16, 32, 2), conv(32, 32), conv(32, 64, 2), Residual(64)
        )
        self.summary = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(64, 64, 1))
        self.head = nn.Sequential(conv(64, 48), nn.Conv2d(48, 1, 1))

    def forward(self, pair: Tensor) -> Tensor:
        features = self.body(pair / 255)
        return self.head(features + self.summary(features))
