"""One net in training, with its optimiser and the running average of its weights."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from .backbones import compile_blocks
from .batches import Batch
from .device import DEVICE, half_precision
from .losses import disagrees, head_loss, is_mistaken, teacher_loss
from .mosaics import joined, parted
from .network import Answer, Network

WARM_UP_STEPS = 150
DECAY_FROM = 0.3
KERNEL_DECAY = 0.05
AVERAGE_EVERY = 10
LABELS_BESIDE_TEACHER = 0.5
"""The weight of the labels' loss, when there is a teacher too."""


class Learner:
    def __init__(self, network: Network, teacher: Network | None) -> None:
        self.network, self._steps = network, 0
        network.start_learning()
        self._average = AveragedModel(
            network, multi_avg_fn=get_ema_multi_avg_fn(0.95), use_buffers=True
        )
        compile_blocks(network)
        self._to_teacher = nn.Identity()
        """Maps the net's deep features onto the teacher's, and is not exported."""
        if teacher is not None:
            self._to_teacher = nn.Sequential(
                nn.BatchNorm2d(network.deep_channels),
                nn.Conv2d(network.deep_channels, teacher.deep_channels, 1),
            ).to(DEVICE)
        self._optimiser = self._new_optimiser()

    def step(self, batch: Batch, taught: Answer | None, progress: float) -> tuple[Tensor, Tensor]:
        """Gives each term of the loss, and which crops are worth seeing again."""
        self._steps += 1
        rate = min(self._steps / WARM_UP_STEPS, 1, (1 - progress) / (1 - DECAY_FROM))
        for group in self._optimiser.param_groups:
            group["lr"] = self.network.spec.shape.learning_rate * group["pace"] * rate
        losses, mistakes = self._losses(batch, taught, progress)
        self._optimiser.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 3.0)
        self._optimiser.step()
        if self._steps % AVERAGE_EVERY == 0:
            self._average.update_parameters(self.network)
        return losses.detach(), mistakes

    def save(self, checkpoint: Path) -> None:
        """Whole or not at all, since a stage that has its checkpoints is skipped."""
        self._average.update_parameters(self.network)
        partial = checkpoint.with_suffix(".partial")
        torch.save(self._average.module.state_dict(), partial)
        partial.replace(checkpoint)

    def _new_optimiser(self) -> torch.optim.AdamW:
        alike: dict[tuple[float, float], list[Tensor]] = {}
        for name, tensor in (
            *self.network.named_parameters(),
            *self._to_teacher.named_parameters(),
        ):
            if tensor.requires_grad:
                decay = KERNEL_DECAY if tensor.ndim > 1 else 0.0
                alike.setdefault((self.network.pace_of(name), decay), []).append(tensor)
        groups = [{"params": p, "pace": key[0], "weight_decay": key[1]} for key, p in alike.items()]
        return torch.optim.AdamW(groups, fused=True)

    def _answer(self, crops: Tensor) -> Answer:
        side = self.network.mosaic_side(len(crops))
        mosaics = joined(crops, side).contiguous(memory_format=torch.channels_last)
        with half_precision():
            answer = self.network.answer(mosaics)
            deep = self._to_teacher(answer.deep)
        logits = {c: parted(raw, side).float().contiguous() for c, raw in answer.logits.items()}
        return Answer(logits, parted(deep, side))

    def _losses(
        self, batch: Batch, taught: Answer | None, progress: float
    ) -> tuple[Tensor, Tensor]:
        answer = self._answer(batch.images)
        losses, mistakes = [], torch.zeros_like(batch.places, dtype=torch.bool)
        for head in self.network.spec.heads:
            logits, target = answer.logits[head.category], batch.targets[head.category]
            if taught is None:
                losses.append(head_loss(head, logits, target))
            else:
                losses.append(LABELS_BESIDE_TEACHER * head_loss(head, logits, target))
                losses.append(teacher_loss(head, logits, taught.logits[head.category]))
            if head.kind == "mask":
                mistakes |= is_mistaken(logits.detach(), target)
                if taught is not None:
                    mistakes |= disagrees(logits.detach(), taught.logits[head.category])
        if taught is not None:
            # It fades, so that a small net ends up spending all its weights on its heads.
            likeness = functional.cosine_similarity(answer.deep.float(), taught.deep).mean()
            losses.append((1 - progress) * (1 - likeness))
        return torch.stack(losses), mistakes
