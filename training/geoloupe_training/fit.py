"""Runs one stage."""

import logging
import time
from pathlib import Path

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from .batches import Batches
from .losses import head_loss
from .network import Network
from .spec import NetSpec
from .stage import Stage

log = logging.getLogger(__name__)

WARM_UP = 0.03
DECAY_FROM = 0.4
AVERAGE_EVERY = 5
LOG_EVERY = 100


def half_precision() -> torch.autocast:
    """bfloat16 where the processor has it. Elsewhere it is emulated, and slower than float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def load(spec: NetSpec, checkpoint: Path | None) -> Network:
    network = Network(spec)
    if checkpoint is not None:
        own = network.state_dict()
        saved = torch.load(checkpoint)
        fitting = {k: v for k, v in saved.items() if k in own and own[k].shape == v.shape}
        network.load_state_dict(fitting, strict=False)
    network.to(memory_format=torch.channels_last)
    network.eval()
    return network


def fit(stage: Stage, batches: Batches, work: Path, minutes: float | None = None) -> None:
    """With `minutes`, the learning-rate cycle is squeezed as needed to end in that time."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = load(stage.net, work / f"{stage.start_from}.pt" if stage.start_from else None)
    network.train()
    network.stem.eval()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.95), use_buffers=True)
    parameters = [p for p in network.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.02, fused=True)

    started, step, progress, recent = time.monotonic(), 0, 0.0, 0.0
    while progress < 1:
        rate = min((progress + 1e-4) / WARM_UP, 1, (1 - progress) / (1 - DECAY_FROM))
        optimiser.param_groups[0]["lr"] = stage.learning_rate * rate
        images, targets = batches.draw()
        with half_precision():
            outputs = network.logits(torch.from_numpy(images).permute(0, 3, 1, 2) / 255)
        pairs = zip(stage.net.heads, (output.float() for output in outputs), targets, strict=True)
        losses = [h.loss_weight * head_loss(h, o, torch.from_numpy(t)) for h, o, t in pairs]
        loss = torch.stack(losses).sum()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 3.0)
        optimiser.step()

        step += 1
        recent += loss.item()
        elapsed = (time.monotonic() - started) / 60
        progress = max(step / stage.steps, elapsed / minutes if minutes else 0)
        if step % AVERAGE_EVERY == 0:
            average.update_parameters(network)
        if step % LOG_EVERY == 0 or progress >= 1:
            mean = recent / (step % LOG_EVERY or LOG_EVERY)
            log.info("%s: step %d, %.1f min, loss %.3f", stage.name, step, elapsed, mean)
            recent = 0.0
    # Whole or not at all, since a stage that has a checkpoint is skipped.
    partial = work / f"{stage.name}.partial.pt"
    torch.save(average.module.state_dict(), partial)
    partial.replace(work / f"{stage.name}.pt")
