"""Outlines the objects of sets that give only boxes, by prompting SAM 2.1 with each box."""

import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from transformers import Sam2Model

from .arrays import Boxes, Image, Plane
from .boxes import bounds, iou
from .device import DEVICE, half_precision
from .model_labels import to_entry
from .raster import outlines
from .resample import resize
from .tiles import Labels, Tile

log = logging.getLogger(__name__)

MODEL = "facebook/sam2.1-hiera-tiny"
INPUT_PX = 1024
CORNERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
LEAST_FIT = 0.4
"""An outline whose box overlaps the given one less than this is of something else."""


def write_outlines(path: Path, category: str, source: str, tiles: Sequence[Tile]) -> None:
    """Writes them in the form of `model_labels`. A box with no plausible outline is doubtful."""
    model = Sam2Model.from_pretrained(MODEL).to(DEVICE).eval()
    entries = {}
    for tile, masks in _all_masks(model, tiles, category):
        given, labels = tile.labels[category], Labels()
        for frame, box, mask in zip(given.objects, given.boxes, masks, strict=True):
            rings = [ring for ring in outlines(mask) if np.ptp(ring, axis=0).min() >= 3]
            if rings and iou(bounds([np.vstack(rings)]), box[None])[0, 0] >= LEAST_FIT:
                labels.objects += rings
            else:
                labels.doubtful.append(frame)
        entries[tile.name] = to_entry(labels)
    path.write_text(json.dumps({category: {source: entries}}))
    log.info("wrote %s", path.name)


def _all_masks(
    model: Sam2Model, tiles: Sequence[Tile], category: str
) -> Iterator[tuple[Tile, list[Plane]]]:
    """SAM's encoder is slow and its input large, so it is shown four square tiles at a time."""
    side = INPUT_PX // 2
    for start in range(0, len(tiles), len(CORNERS)):
        placed = list(zip(tiles[start:], CORNERS * side, strict=False))
        sheet = np.zeros((INPUT_PX, INPUT_PX, 3), np.uint8)
        for tile, (x, y) in placed:
            sheet[y : y + side, x : x + side] = resize(tile.image, side / len(tile.image))
        seen = _encoded(model, sheet)
        for tile, corner in placed:
            yield (
                tile,
                [_mask(model, seen, tile, corner, box) for box in tile.labels[category].boxes],
            )


@torch.inference_mode()
def _encoded(model: Sam2Model, sheet: Image) -> list[Tensor]:
    pixels = torch.from_numpy((sheet / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225])
    with half_precision():
        return list(model.get_image_embeddings(pixels.permute(2, 0, 1)[None].float().to(DEVICE)))


@torch.inference_mode()
def _mask(model: Sam2Model, seen: list[Tensor], tile: Tile, corner: Plane, box: Boxes) -> Plane:
    side = len(tile.image)
    prompt = torch.from_numpy(box * INPUT_PX / 2 / side + np.tile(corner, 2)).float().to(DEVICE)
    with half_precision():
        answer = model(
            image_embeddings=seen, input_boxes=prompt[None, None], multimask_output=False
        )
    logits = cv2.resize(answer.pred_masks[0, 0, 0].float().cpu().numpy(), (2 * side, 2 * side))
    x, y = corner * 2 * side // INPUT_PX
    left, top, right, bottom = box.clip(0).astype(int)
    within = np.zeros((side, side), bool)
    within[top : bottom + 1, left : right + 1] = True
    mask: Plane = within & (logits[y : y + side, x : x + side] > 0)
    return mask
