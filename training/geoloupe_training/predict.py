"""Runs a net over an image of any size and resolution."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime

from .arrays import Image, Plane
from .decode import Found, decode
from .resample import resize
from .spec import NetSpec
from .tiles import Tile

Runner: TypeAlias = Callable[[Plane], Sequence[Plane]]

MULTIPLE = 32
STEP_PX = 1024
CONTEXT_PX = 32


def onnx_runner(path: Path) -> Runner:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Otherwise the int8 weights would be expanded again for every image.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    session = onnxruntime.InferenceSession(path, options)
    return lambda batch: list(session.run(None, {"image": batch}))


def swept(run: Runner, net: NetSpec, image: Image) -> dict[str, Plane]:
    """Each category's output for an image of any size that is at the net's resolution."""

    def window(y: int, x: int) -> list[Plane]:
        top, left = max(y - CONTEXT_PX, 0), max(x - CONTEXT_PX, 0)
        view = image[top : y + STEP_PX + CONTEXT_PX, left : x + STEP_PX + CONTEXT_PX]
        planes = []
        for head, output in zip(net.heads, _outputs(run, net, view), strict=True):
            row, column, cells = (px // head.stride for px in (y - top, x - left, STEP_PX))
            planes.append(output[:, row : row + cells, column : column + cells])
        return planes

    rows, columns = (range(0, side, STEP_PX) for side in image.shape[:2])
    windows = [[window(y, x) for x in columns] for y in rows]
    return {
        head.category: np.block([[planes[index] for planes in row] for row in windows])
        for index, head in enumerate(net.heads)
    }


def _outputs(run: Runner, net: NetSpec, image: Image) -> list[Plane]:
    height, width = image.shape[:2]
    padding = ((0, -height % MULTIPLE), (0, -width % MULTIPLE), (0, 0))
    batch = np.pad(image, padding, "reflect").transpose(2, 0, 1)[None].astype(np.float32) / 255
    planes = []
    for head, output in zip(net.heads, run(np.ascontiguousarray(batch)), strict=True):
        planes.append(output[0, :, : -(-height // head.stride), : -(-width // head.stride)])
    return planes


def find(run: Runner, net: NetSpec, tile: Tile, category: str) -> Found:
    """Every candidate, in the tile's own pixels."""
    factor = tile.gsd_m / net.gsd_m
    output = swept(run, net, resize(tile.image, factor))[category]
    found = decode(net.head(category), output, net.gsd_m)
    return Found(tile.clipped(found.boxes / factor), found.confidences)
