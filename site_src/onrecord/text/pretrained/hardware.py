"""What this machine can do. It imports PyTorch, but none of the slower libraries above it."""

import torch

from onrecord.text.pretrained.encoder import Precision

THREADS = torch.get_num_threads()  # read before any job holds the libraries to one


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def quickest_precision() -> Precision:
    """bfloat16 where the processor has instructions for it. Elsewhere it is far slower."""
    if device().type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device().type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "bfloat16" if is_native else "float32"


def dtype_for(precision: Precision) -> torch.dtype:
    """A model may be run on a machine other than the one that fitted it."""
    return torch.bfloat16 if precision == quickest_precision() == "bfloat16" else torch.float32
