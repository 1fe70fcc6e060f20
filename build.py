"""Build the study in this folder into site/. Takes --out DIR."""

import os.path
import sys
from pathlib import Path

from onrecord.cli import main

main(["build", os.path.relpath(Path(__file__).parent), *sys.argv[1:]])
