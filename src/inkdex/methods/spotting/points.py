"""Keypoints with their SIFT and BRIEF descriptors, and their stored form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkdex.marks import Box, Size, size_of
from inkdex.pixels import Floats, Gray, Ink, rescale, unit

SIFT_STEP = 0.018  # of a unit RootSIFT vector's parts; 16 steps hold all but the rarest
PATCH = 31  # pixels of ORB's patch
PATCH_SPAN = 8  # keypoint sizes that a BRIEF patch covers
STORED = np.dtype(
    [("place", "<u2", 2), ("size", "<f2"), ("angle", "u1"), ("sift", "u1", 64), ("brief", "u1", 32)]
)
FEWEST_POINTS = 4  # that can place a reference
SUBPIXEL = 8  # stored places are in eighths of a pixel


@dataclass(frozen=True, eq=False)
class Points:
    frame: Size
    places: Floats
    """Complex: x + iy, in pixels of the frame."""
    poses: Floats
    """Complex: the keypoint's size, turned by its angle."""
    sift: Floats
    """Unit RootSIFT rows."""
    brief: Floats
    """32 bytes a row."""

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, which: Floats | slice) -> "Points":
        return Points(
            self.frame, self.places[which], self.poses[which], self.sift[which], self.brief[which]
        )

    def within(self, box: Box) -> "Points":
        left, top, right, bottom = box.corners
        x, y = self.places.real, self.places.imag
        return self[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)]

    def inverted(self) -> "Points":
        """The same keypoints on the picture's negative, where every gradient is reversed."""
        sift = self.sift.reshape(-1, 16, 8)[:, ::-1].reshape(-1, 128)
        return replace(self, poses=-self.poses, sift=sift)

    def to_bytes(self) -> bytes:
        records = np.zeros(len(self), STORED)
        records["place"] = np.column_stack([self.places.real, self.places.imag]).clip(0) * SUBPIXEL
        records["size"] = np.abs(self.poses)
        records["angle"] = np.round(np.angle(self.poses) * 128 / np.pi) % 256
        levels = np.round(self.sift / SIFT_STEP).clip(0, 15).astype(np.uint8)
        records["sift"], records["brief"] = levels[:, :64] << 4 | levels[:, 64:], self.brief
        return np.array(self.frame, "<u2").tobytes() + records.tobytes()

    @classmethod
    def from_bytes(cls, blob: bytes) -> "Points":
        width, height = np.frombuffer(blob, "<u2", 2).tolist()
        records = np.frombuffer(blob, STORED, offset=4)
        places = (records["place"].astype(np.float32) / SUBPIXEL).view(np.complex64)[:, 0]
        poses = records["size"] * np.exp(records["angle"] * np.complex64(1j * np.pi / 128))
        packed = np.ascontiguousarray(records["sift"])
        sift = np.hstack([packed >> 4, packed & 15]).astype(np.float32)
        return cls((width, height), places, poses, unit(sift), records["brief"])


def joined(frame: Size, parts: Sequence[Points]) -> Points:
    columns = [
        [np.zeros(0, np.complex64)] * 2
        + [np.zeros((0, 128), np.float32), np.zeros((0, 32), np.uint8)]
    ]
    columns += [[part.places, part.poses, part.sift, part.brief] for part in parts]
    return Points(frame, *map(np.concatenate, zip(*columns, strict=True)))


def sift_points(
    gray: Gray, mask: Ink | None, contrast: float, at: Sequence[cv2.KeyPoint] | None = None
) -> Points:
    """SIFT's own keypoints, strongest first, or its descriptors `at` given ones."""
    sift, frame = cv2.SIFT.create(contrastThreshold=contrast), size_of(gray)
    if at is not None and not at:  # OpenCV fails on an empty list for a thin image
        return joined(frame, [])
    found, rows = sift.detectAndCompute(gray, mask) if at is None else sift.compute(gray, at)
    if not found:
        return joined(frame, [])
    x, y, size, angle, response = np.array([(*k.pt, k.size, k.angle, k.response) for k in found]).T
    places, poses = (
        (x + 1j * y).astype(np.complex64),
        (size * np.exp(1j * np.radians(angle))).astype(np.complex64),
    )
    points = Points(frame, places, poses, unit(np.sqrt(rows)), _brief(gray, places, poses))
    # Specks respond strongly on a 1-bit page, and larger keypoints recur more often.
    return points[np.argsort(-response * np.sqrt(size), kind="stable")]


def _brief(gray: Gray, places: Floats, poses: Floats) -> Floats:
    """ORB's steered BRIEF, each from the level of a pyramid where its patch has the right size."""
    levels = np.round(2 * np.log2(np.abs(poses) * PATCH_SPAN / PATCH)).clip(-2, 8)
    orb, rows = cv2.ORB.create(nlevels=1, edgeThreshold=0), np.zeros((len(places), 32), np.uint8)
    for level in np.unique(levels):
        which = np.flatnonzero(levels == level)
        scaled = rescale(gray, 2 ** (-level / 2))
        spots = (places[which] + 0.5 + 0.5j) * 2 ** (-level / 2) - 0.5 - 0.5j + PATCH * (1 + 1j)
        angles = np.degrees(np.angle(poses[which])) % 360
        keypoints = [
            cv2.KeyPoint(z.real, z.imag, PATCH, a)
            for z, a in zip(spots.tolist(), angles.tolist(), strict=True)
        ]
        rows[which] = orb.compute(np.pad(scaled, PATCH, "edge"), keypoints)[1]
    return rows
