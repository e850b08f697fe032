"""Losses over the planes that `targets` lays out."""

import torch
from torch import Tensor
from torch.nn import functional

from .spec import Head


def head_loss(head: Head, logits: Tensor, target: Tensor) -> Tensor:
    return _mask_loss(logits, target) if head.kind == "mask" else _centres_loss(logits, target)


def _mask_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy plus Dice over the whole batch."""
    truth, weight = target[:, :-2], target[:, -2:-1] * target[:, -1:]
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weight)
    guess = logits.sigmoid()
    shared = (guess * truth * weight).sum((0, 2, 3))
    total = ((guess + truth) * weight).sum((0, 2, 3))
    loss: Tensor = 3 * entropy + (1 - (2 * shared + 200) / (total + 200)).mean()
    return loss


def _centres_loss(logits: Tensor, target: Tensor) -> Tensor:
    """The focal loss of CenterNet (Zhou et al. 2019), and L1 on the boxes near each centre."""
    heat, known, near = target[:, 0], target[:, 5], target[:, 6]
    score = logits[:, 0]
    guess, peak = score.sigmoid(), heat == 1
    missed = -functional.logsigmoid(score) * (1 - guess) ** 2
    invented = -functional.logsigmoid(-score) * guess**2 * (1 - heat) ** 4
    focal = (torch.where(peak, missed, invented) * known).sum() / (peak * known).sum().clamp(min=8)
    error = (logits[:, 1:] - target[:, 1:5]).abs()
    box = (0.5 * error[:, :2].sum(1) + error[:, 2:].sum(1)) * near
    return 0.5 * (focal + box.sum() / near.sum().clamp(min=8))
