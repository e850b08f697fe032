"""Embeds the `text` analyst's rivals once, which would cost every start several seconds."""

import tomllib
from pathlib import Path

import torch
from torch.nn.functional import normalize
from transformers import AutoTokenizer, SiglipTextModel

NAME = "google/siglip-base-patch16-224"
TEMPLATES = ("an aerial photo of a {}", "a satellite image of a {}", "a {} seen from above")
"""The same as in `crates/detector/src/text/siglip.rs`. A test there compares the two results."""


def embeddings(rivals: Path) -> bytes:
    """A row of little-endian 32-bit floats for each rival, in the file's order."""
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    tower = SiglipTextModel.from_pretrained(NAME).eval()
    rows = []
    for rival in tomllib.loads(rivals.read_text()):
        texts = [template.format(rival) for template in TEMPLATES]
        ids = tokenizer(texts, padding="max_length", max_length=64, return_tensors="pt").input_ids
        with torch.no_grad():
            rows.append(normalize(normalize(tower(ids).pooler_output).sum(0), dim=0))
    return bytes(torch.stack(rows).numpy().astype("<f4").tobytes())
