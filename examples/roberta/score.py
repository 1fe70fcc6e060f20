"""Write predictions.csv for a fifth of the prompts: `python -m examples.roberta.score`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from transformers import pipeline

DETECTOR = "openai-community/roberta-base-openai-detector"
HERE = Path(__file__).resolve().parent


def test_rows() -> pl.DataFrame:
    """From `onrecord split` on a copy of the root study, grouped as this example is."""
    with tempfile.TemporaryDirectory() as copy:
        settings = (HERE.parents[1] / "onrecord.toml").read_text(encoding="utf-8")
        by_prompt = settings.replace('group = "address"', 'group = "prompt"')
        Path(copy, "onrecord.toml").write_text(by_prompt, encoding="utf-8")
        shutil.copytree(HERE.parents[1] / "data", Path(copy, "data"))
        subprocess.run([sys.executable, "-m", "onrecord", "split", copy], check=True)
        return pl.read_csv(Path(copy, "split/test.csv"), columns=["id", "text"])


if __name__ == "__main__":
    rows = test_rows().sort(pl.col("text").str.len_chars(), "id")
    detector = pipeline("text-classification", DETECTOR, top_k=None, dtype="bfloat16")
    answers = detector(rows["text"].to_list(), batch_size=16, truncation=True)
    fake = [next(one["score"] for one in answer if one["label"] == "Fake") for answer in answers]
    predictions = rows.select("id", p_Fake=pl.Series(fake)).sort("id")
    predictions.write_csv(HERE / "predictions.csv", float_precision=6)
