"""One SetFit model, at 20 iterations and one epoch: `python setfit_model.py ENCODER TRAIN TEST`.

Given a number of steps as well, it stops after those, and says how long they all would take.
"""

import math
import sys
import time
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
from transformers import TrainerCallback

ITERATIONS, BATCH = 20, 16


class Stopwatch(TrainerCallback):
    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *args, **kwargs) -> None:
        self.times.append(time.process_time())


encoder, train, test = sys.argv[1], pd.read_csv(sys.argv[2]), pd.read_csv(sys.argv[3])
steps = int(sys.argv[4]) if sys.argv[4:] else None
model, stopwatch = SetFitModel.from_pretrained(encoder), Stopwatch()
with TemporaryDirectory() as folder:
    options = TrainingArguments(
        folder,
        batch_size=BATCH,
        num_iterations=ITERATIONS,
        num_epochs=1,
        max_steps=steps or -1,
        save_strategy="no",
        report_to="none",
    )
    Trainer(model, options, Dataset.from_pandas(train), callbacks=[stopwatch]).train()
if steps:
    # Each iteration draws a like and an unlike pair for each row.
    all_steps = math.ceil(2 * ITERATIONS * len(train) / BATCH)
    seconds = all_steps * np.diff(stopwatch.times).mean()
    print(f"\nAt the pace of {steps} steps, all {all_steps:,} take {seconds:,.0f} processor s")
else:
    answers = np.asarray(model.predict(test["text"].tolist()))
    print(f"\nAccuracy {np.mean(answers == test['label'].to_numpy()):.4f}")
