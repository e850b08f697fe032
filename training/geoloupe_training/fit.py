"""Runs the steps of one stage."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from .batches import Batches
from .learner import Learner
from .network import Network
from .spec import NetSpec
from .teaching import Teaching

log = logging.getLogger(__name__)

LOG_EVERY = 500


def checkpoint(work: Path, net: NetSpec) -> Path:
    return work / f"{net.name}.pt"


def fit(
    networks: Sequence[Network],
    batches: Batches,
    teaching: Teaching | None,
    work: Path,
    minutes: float | None,
) -> None:
    """With `minutes`, the learning-rate cycle is squeezed as needed to end in that time."""
    torch.set_flush_denormal(True)
    learners = [Learner(network, teaching.teacher if teaching else None) for network in networks]
    started = warmed = time.monotonic()
    step, progress, recent = 0, 0.0, []
    while progress < 1:
        batch = batches.draw()
        taught = teaching.answer(batch.images) if teaching else None
        losses, mistakes = zip(
            *(one.step(batch, taught, progress) for one in learners), strict=True
        )
        batches.places.note(batch.places, mistakes[0])
        recent.append(torch.cat(losses))

        step, now = step + 1, time.monotonic()
        # The first step compiles, and is no part of the cycle.
        warmed = now if step == 1 else warmed
        spent = (now - warmed) / max(started + 60 * minutes - warmed, 1) if minutes else 0
        progress = max(step / batches.stage.steps, spent)
        if step == 1 or step % LOG_EVERY == 0 or progress >= 1:
            means = [round(loss, 3) for loss in torch.stack(recent).mean(0).tolist()]
            name = batches.stage.net.name
            log.info("%s: step %d, %.0f s, losses %s", name, step, now - started, means)
            recent = []
    for learner in learners:
        learner.save(checkpoint(work, learner.network.spec))
