"""Gives the answer that the nets of a stage should learn for each crop."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from .backbones import compile_blocks
from .device import half_precision
from .network import Answer, Network

EARLIER_SHARE = 0.35
"""The earlier nets have had far longer on the labels, and this keeps some of what they know."""


class Teaching:
    def __init__(self, teacher: Network, earlier: Sequence[Network]) -> None:
        self.teacher, self.earlier = teacher, earlier
        for network in (teacher, *earlier):
            compile_blocks(network.eval())

    def answer(self, images: Tensor) -> Answer:
        """Its deep features are at stride 16, as those of the learning nets are."""
        images = images.contiguous(memory_format=torch.channels_last)
        with torch.no_grad(), half_precision():
            answer = self.teacher.answer(images)
            others = [network.answer(images).logits for network in self.earlier]
        logits = {category: raw.float() for category, raw in answer.logits.items()}
        for category, raw in logits.items():
            if some := [other[category] for other in others if category in other]:
                raw.lerp_(torch.stack(some).float().mean(0), EARLIER_SHARE)
        deep = functional.avg_pool2d(answer.deep.float(), 2)
        # What all places have in common teaches nothing.
        return Answer(logits, deep - deep.mean((0, 2, 3), keepdim=True))
