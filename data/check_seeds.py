"""Test the records' claims under five splits: `python -m data.check_seeds`, about six minutes."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from onrecord import FalseClaimError, pipeline
from onrecord.site.headline import headline
from onrecord.study.study import Study


def holds(study: Study, seed: int) -> bool:
    reseeded = replace(study, settings=study.settings.model_copy(update={"seed": seed}))
    with tempfile.TemporaryDirectory() as folder:
        try:
            built = pipeline.build(reseeded, Path(folder, "site"), lambda step: None)
        except FalseClaimError as error:
            print(f"seed {seed}: {error}", flush=True)
            return False
    unmet = f" Required checks failed: {built.unmet}" if built.unmet else ""
    print(f"seed {seed}: every claim holds. {headline(built.figures)}{unmet}", flush=True)
    return not built.unmet


if __name__ == "__main__":
    study = Study.open(Path(__file__).parents[1])
    outcomes = [holds(study, seed) for seed in range(5)]
    sys.exit(not all(outcomes))
