"""The rows of the study in the repository's root."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))

from data.corpus import load

__all__ = ["load"]
