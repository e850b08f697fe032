"""Losses over the planes that `targets` lays out."""

import torch
from torch import Tensor
from torch.nn import functional

from .spec import Head


def head_loss(head: Head, logits: Tensor, target: Tensor) -> Tensor:
    if head.kind == "mask":
        return _mask_loss(logits, target)
    heat, known = target[:, 0], target[:, 5]
    errors = (_soft_focal if head.vagueness_m else _peak_focal)(logits[:, 0], heat)
    focal = (errors * known).sum() / ((heat == 1) * known).sum().clamp(min=8)
    return 0.5 * (focal + _box_loss(logits, target))


def _mask_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy plus Dice over the whole batch."""
    truth, weight = target[:, :-2], target[:, -2:-1] * target[:, -1:]
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weight)
    guess = logits.sigmoid()
    shared = (guess * truth * weight).sum((0, 2, 3))
    total = ((guess + truth) * weight).sum((0, 2, 3))
    loss: Tensor = 3 * entropy + (1 - (2 * shared + 200) / (total + 200)).mean()
    return loss


def _peak_focal(score: Tensor, heat: Tensor) -> Tensor:
    """The focal loss of CenterNet (Zhou et al. 2019): only the centre's own cell is right."""
    guess = score.sigmoid()
    missed = -functional.logsigmoid(score) * (1 - guess) ** 2
    invented = -functional.logsigmoid(-score) * guess**2 * (1 - heat) ** 4
    return torch.where(heat == 1, missed, invented)


def _soft_focal(score: Tensor, heat: Tensor) -> Tensor:
    """Cross-entropy against the whole bump, weighted by how far off each cell is."""
    entropy = functional.binary_cross_entropy_with_logits(score, heat, reduction="none")
    return entropy * (score.sigmoid() - heat).abs()


def _box_loss(logits: Tensor, target: Tensor) -> Tensor:
    """L1 on the offset and size, in the cells near each centre."""
    error, near = (logits[:, 1:] - target[:, 1:5]).abs(), target[:, 6]
    box = (0.5 * error[:, :2].sum(1) + error[:, 2:].sum(1)) * near
    return box.sum() / near.sum().clamp(min=8)
