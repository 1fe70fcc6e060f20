"""Pretrained sentence encoders. They are optional, and here only `network.py` imports PyTorch."""

from importlib.util import find_spec

from onrecord.errors import InputError


def check_installed() -> None:
    if not all(map(find_spec, ("torch", "sentence_transformers", "huggingface_hub"))):
        raise InputError(
            "A pretrained encoder needs the extra `pretrained`. "
            'In a copy of onrecord, run: pip install ".[pretrained]"'
        )
