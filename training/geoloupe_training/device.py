"""Where the tensors live, and in which precision they are computed."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def half_precision() -> torch.autocast:
    """bfloat16 where the processor has it. Elsewhere it is emulated, and slower than float32."""
    is_fast = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE, torch.bfloat16, enabled=is_fast)
