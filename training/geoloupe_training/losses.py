"""Losses over the planes that `targets` lays out."""

from torch import Tensor
from torch.nn import functional

from .spec import Head

LEAST_MISTAKE_PX = 20
OFFSET_WEIGHT = 0.1
SIZE_WEIGHT = 0.4
TEMPERATURE = 2.0
"""Softens a teacher's answer, so that its faint doubts about look-alikes are learned too."""
BACKGROUND_WEIGHT = 0.02


def head_loss(head: Head, logits: Tensor, target: Tensor) -> Tensor:
    loss = _mask_loss if head.kind == "mask" else _centres_loss
    return head.loss_weight * loss(logits, target)


def is_mistaken(logits: Tensor, target: Tensor) -> Tensor:
    """For each crop, whether a mask head sees something where there is nothing at all."""
    seen = ((logits[:, 0] > 0) & (target[:, -1] > 0.5)).sum((1, 2))
    return (seen >= LEAST_MISTAKE_PX) & (target[:, 0].amax((1, 2)) < 0.3)


def teacher_loss(head: Head, logits: Tensor, taught: Tensor) -> Tensor:
    """How far the logits are from a teacher's, most of all where either sees something."""
    scores = slice(None) if head.kind == "mask" else slice(1)
    soft, wanted = logits[:, scores] / TEMPERATURE, taught[:, scores] / TEMPERATURE
    entropy = functional.binary_cross_entropy_with_logits
    divergence = entropy(soft, wanted.sigmoid(), reduction="none")
    divergence = divergence - entropy(wanted, wanted.sigmoid(), reduction="none")
    seen = logits[:, :1].detach().maximum(taught[:, :1]).sigmoid()
    if head.kind == "mask":
        seen = functional.max_pool2d(seen, 5, 1, 2)
    weight = (seen + BACKGROUND_WEIGHT).expand_as(divergence)
    loss = 3 * TEMPERATURE**2 * _mean(divergence * weight, weight)
    if head.kind == "centres":
        near = taught[:, 0].sigmoid() * (taught[:, 0].sigmoid() > 0.2)
        error = (logits[:, 1:] - taught[:, 1:]).abs()
        boxes = OFFSET_WEIGHT * error[:, :2] + SIZE_WEIGHT * error[:, 2:]
        loss = loss + _mean(boxes.sum(1) * near, near)
    return head.loss_weight * loss


def disagrees(logits: Tensor, taught: Tensor) -> Tensor:
    """For each crop, whether just one of a mask head and its teacher sees anything."""
    areas = [(some[:, 0] > 0).sum((1, 2)) for some in (logits, taught)]
    return (areas[0].maximum(areas[1]) >= LEAST_MISTAKE_PX) & (areas[0].minimum(areas[1]) == 0)


def _mask_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy plus Dice over the whole batch."""
    truth, weight = target[:, :-1], target[:, -1:]
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weight)
    guess = logits.sigmoid()
    shared = (guess * truth * weight).sum((0, 2, 3))
    total = ((guess + truth) * weight).sum((0, 2, 3))
    return 4 * entropy + (1 - (2 * shared + 200) / (total + 200)).mean()


def _centres_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy on the heat, weighted by how far off each cell is, and L1 on the box."""
    score, heat, known = logits[:, 0], target[:, 0], target[:, 5]
    entropy = functional.binary_cross_entropy_with_logits(score, heat, reduction="none")
    focal = _mean(entropy * (score.sigmoid() - heat).abs() * known, heat * known)
    error = (logits[:, 1:] - target[:, 1:5]).abs()
    offsets = _mean(error[:, :2].sum(1) * target[:, 6], target[:, 6])
    sizes = _mean(error[:, 2:].sum(1) * target[:, 7], target[:, 7])
    return 1.5 * focal + OFFSET_WEIGHT * offsets + SIZE_WEIGHT * sizes


def _mean(errors: Tensor, weights: Tensor) -> Tensor:
    return errors.sum() / weights.sum().clamp(min=20)
