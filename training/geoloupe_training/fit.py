"""Runs one stage."""

import logging
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from .batches import Batch, Batches
from .device import half_precision
from .losses import head_loss, is_mistaken
from .network import Network

log = logging.getLogger(__name__)

WARM_UP_STEPS = 100
DECAY_FROM = 0.3
KERNEL_DECAY = 0.05
AVERAGE_EVERY = 10
LOG_EVERY = 250
MOSAIC_SIDES = (2, 4)
"""A lone small crop is all border, so a net would lean on padding that a whole scene lacks."""


def fit(network: Network, batches: Batches, checkpoint: Path, minutes: float | None = None) -> None:
    """With `minutes`, the learning-rate cycle is squeezed as needed to end in that time."""
    stage = batches.stage
    torch.set_flush_denormal(True)
    network.train()
    network.stem.eval()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.95), use_buffers=True)
    optimiser = _optimiser(network, stage.backbone_pace)
    sides = [side for side in MOSAIC_SIDES if stage.crops % side**2 == 0]
    started, step, progress, recent = time.monotonic(), 0, 0.0, []
    while progress < 1:
        rate = min((step + 1) / WARM_UP_STEPS, 1, (1 - progress) / (1 - DECAY_FROM))
        for group in optimiser.param_groups:
            group["lr"] = stage.learning_rate * group["pace"] * rate
        losses = _losses(network, batches, batches.draw(), sides[step % len(sides)])
        optimiser.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 3.0)
        optimiser.step()

        step += 1
        recent.append(losses.detach())
        elapsed = (time.monotonic() - started) / 60
        progress = max(step / stage.steps, elapsed / minutes if minutes else 0)
        if step % AVERAGE_EVERY == 0 or progress >= 1:
            average.update_parameters(network)
        if step % LOG_EVERY == 0 or progress >= 1:
            means = [round(loss, 3) for loss in torch.stack(recent).mean(0).tolist()]
            log.info("%s: step %d, %.1f min, losses %s", checkpoint.stem, step, elapsed, means)
            recent = []
    # Whole or not at all, since a stage that has a checkpoint is skipped.
    partial = checkpoint.with_suffix(".partial")
    torch.save(average.module.state_dict(), partial)
    partial.replace(checkpoint)


def _optimiser(network: Network, backbone_pace: float) -> torch.optim.AdamW:
    alike: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            pace = backbone_pace if name.startswith("stages.") else 1.0
            decay = KERNEL_DECAY if parameter.ndim > 1 else 0.0
            alike.setdefault((pace, decay), []).append(parameter)
    groups = [{"params": p, "pace": key[0], "weight_decay": key[1]} for key, p in alike.items()]
    return torch.optim.AdamW(groups, fused=True)


def _losses(network: Network, batches: Batches, batch: Batch, side: int) -> Tensor:
    images = _joined(batch.images, side).contiguous(memory_format=torch.channels_last)
    with half_precision():
        outputs = network.logits(images)
    losses, mistakes = [], torch.zeros_like(batch.places, dtype=torch.bool)
    for head, output, target in zip(network.spec.heads, outputs, batch.targets, strict=True):
        logits = _parted(output, side).float().contiguous()
        losses.append(head_loss(head, logits, target))
        if head.kind == "mask":
            mistakes |= is_mistaken(logits.detach(), target)
    batches.places.note(batch.places, mistakes)
    return torch.stack(losses)


def _joined(crops: Tensor, side: int) -> Tensor:
    _, planes, height, width = crops.shape
    grid = crops.view(-1, side, side, planes, height, width).permute(0, 3, 1, 4, 2, 5)
    return grid.reshape(-1, planes, side * height, side * width)


def _parted(mosaics: Tensor, side: int) -> Tensor:
    grid = mosaics.unflatten(3, (side, -1)).unflatten(2, (side, -1)).permute(0, 2, 4, 1, 3, 5)
    return grid.flatten(0, 2)
