"""One SetFit model, at 20 iterations and one epoch: `python setfit_model.py ENCODER TRAIN TEST`."""

import sys
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

ITERATIONS, BATCH = 20, 16


encoder, train, test = sys.argv[1], pd.read_csv(sys.argv[2]), pd.read_csv(sys.argv[3])
model = SetFitModel.from_pretrained(encoder)
with TemporaryDirectory() as folder:
    options = TrainingArguments(
        folder,
        batch_size=BATCH,
        num_iterations=ITERATIONS,
        num_epochs=1,
        save_strategy="no",
        report_to="none",
    )
    Trainer(model, options, Dataset.from_pandas(train)).train()
answers = np.asarray(model.predict(test["text"].tolist()))
print(f"\nAccuracy {np.mean(answers == test['label'].to_numpy()):.4f}")
