"""Pictures of the arena through a pinhole camera, drawn from MuJoCo's poses in three dimensions."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .ranges import FIELD_HEIGHT, FIELD_WIDTH, Design
from .site import ANCHOR_SIZE, ANCHORS, CAMERA_HEIGHT, markers

Array = NDArray[Any]
# A body's position, and the matrix that turns its axes into the field's.
Frame = tuple[Array, Array]

WIDTH, HEIGHT = 1280, 720
FOCAL_PIXELS = 1080
# A camera hangs up to this many metres and radians from over the middle of the field.
MOUNT_OFFSET, MOUNT_TILT = 0.03, 0.012
# Markers are drawn this many times finer, and then averaged as a sensor's pixels do.
SUPERSAMPLING = 4
# OpenCV takes polygons' corners as integers with this many bits of fraction.
FRACTION_BITS = 4
SENSOR_NOISE_LEVELS = 6
JPEG_QUALITY = 85
# Colours are blue, green and red.
SURROUND, FLOOR, SIDE, TOP, ORANGE = (70,) * 3, (185,) * 3, (90,) * 3, (140,) * 3, (20, 120, 240)
INK, PAPER = 30, 230
# A marker has six cells a side, and a margin of one around them.
CELLS, PRINTED_CELLS = 6, 8
SQUARE = np.array([(-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)]) / 2
CIRCLE = np.array([(math.cos(a), math.sin(a), 0) for a in np.linspace(0, math.tau, 40)])
# Puts a marker's printed top edge toward a body's front.
BODY_FROM_MARKER = np.array([(0, 1, 0), (-1, 0, 0), (0, 0, 1)])


def _printed(marker_id: int) -> Array:
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    cells = np.pad(
        cv2.aruco.generateImageMarker(dictionary, marker_id, CELLS) > 0, 1, constant_values=1
    )
    return np.where(cells, PAPER, INK).astype(np.uint8)


class Renderer:
    def __init__(self, design: Design) -> None:
        rng = random.Random(f"camera mount {design.seed}")
        x, y = (rng.uniform(-MOUNT_OFFSET, MOUNT_OFFSET) for _ in "xy")
        self._position = np.array([FIELD_WIDTH / 2 + x, FIELD_HEIGHT / 2 + y, CAMERA_HEIGHT])
        tilt = cv2.Rodrigues(np.array([rng.uniform(-MOUNT_TILT, MOUNT_TILT) for _ in "xyz"]))[0]
        self._camera_from_field = tilt @ np.diag([1.0, -1.0, -1.0])
        self._ball = design.ball
        radii = [robot.radius for robot in design.robots] + [tin.radius for tin in design.obstacles]
        self._bodies = [(r, worn, _printed(worn.id)) for r, worn in zip(radii, markers(design))]
        self._noise = np.random.default_rng(design.seed).integers(
            SENSOR_NOISE_LEVELS, size=(2 * HEIGHT, WIDTH, 3), dtype=np.uint8
        )
        self._rng = rng
        self._background = np.full((HEIGHT, WIDTH, 3), SURROUND, np.uint8)
        floor = (SQUARE + np.array([0.5, 0.5, 0])) * (FIELD_WIDTH, FIELD_HEIGHT, 0)
        self._fill(self._background, floor, FLOOR)
        for marker_id, (x, y) in enumerate(ANCHORS):
            corners = SQUARE * ANCHOR_SIZE * PRINTED_CELLS / CELLS + (x, y, 0)
            self._paste(self._background, _printed(marker_id), corners)

    def jpeg(self, frames: Sequence[Frame]) -> bytes:
        """A picture of the bodies, which are in the order of the world's."""
        picture = self._background.copy()
        if self._ball:
            self._fill(picture, CIRCLE * self._ball.radius + frames[-1][0], ORANGE)
        # The robots are the tallest, so they are drawn last.
        for (radius, marker, printed), (origin, axes) in reversed(list(zip(self._bodies, frames))):
            top = origin + axes[:, 2] * marker.height
            rim = CIRCLE * radius @ axes.T
            self._fill(picture, np.vstack([rim + origin, rim + top]), SIDE)
            self._fill(picture, rim + top, TOP)
            corners = SQUARE * marker.size * PRINTED_CELLS / CELLS
            self._paste(picture, printed, corners @ (axes @ BODY_FROM_MARKER).T + top)
        row = self._rng.randrange(HEIGHT)
        noisy = cv2.add(picture, self._noise[row : row + HEIGHT])
        return bytes(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1])

    def _project(self, points: Array) -> Array:
        """Pixels' centres have whole coordinates."""
        seen = (points - self._position) @ self._camera_from_field.T
        centre = np.array([WIDTH - 1, HEIGHT - 1]) / 2
        return np.asarray(FOCAL_PIXELS * seen[:, :2] / seen[:, 2:] + centre)

    def _fill(self, picture: Array, points: Array, colour: Sequence[int]) -> None:
        outline = cv2.convexHull(np.rint(self._project(points) * 2**FRACTION_BITS).astype(np.int32))
        cv2.fillConvexPoly(picture, outline, colour, cv2.LINE_AA, FRACTION_BITS)

    def _paste(self, picture: Array, printed: Array, corners: Array) -> None:
        """Draws a marker between its corners, which run clockwise from its top left."""
        pixels = self._project(corners)
        left, top = np.maximum(np.floor(pixels.min(axis=0)).astype(int), 0)
        right, bottom = np.ceil(pixels.max(axis=0)).astype(int) + 1
        patch = picture[top:bottom, left:right]
        fine = cv2.resize(patch, None, fx=SUPERSAMPLING, fy=SUPERSAMPLING)
        source = (SQUARE[:, :2] * (1, -1) + 0.5) * PRINTED_CELLS - 0.5
        target = (pixels - (left, top) + 0.5) * SUPERSAMPLING - 0.5
        cv2.warpPerspective(
            cv2.cvtColor(printed, cv2.COLOR_GRAY2BGR),
            cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32)),
            fine.shape[1::-1],
            fine,
            cv2.INTER_NEAREST,
            cv2.BORDER_TRANSPARENT,
        )
        patch[:] = cv2.resize(fine, patch.shape[1::-1], interpolation=cv2.INTER_AREA)
