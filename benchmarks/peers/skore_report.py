"""skore's metrics and ROC plot for three untuned linear pipelines, on IMDB's official split."""

import sys
from pathlib import Path

import matplotlib
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from skore import ComparisonReport, EstimatorReport

matplotlib.use("agg")
train, test = (pd.read_parquet(Path(sys.argv[1], f"{part}.parquet")) for part in ("train", "test"))
reports = {
    type(classifier).__name__: EstimatorReport(
        make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), classifier),
        X_train=train["text"].tolist(),
        y_train=train["label"].to_numpy(),
        X_test=test["text"].tolist(),
        y_test=test["label"].to_numpy(),
        pos_label="pos",
    )
    for classifier in (LogisticRegression(), SGDClassifier(), LinearSVC())
}
comparison = ComparisonReport(reports)
print(comparison.metrics.summarize().frame())
comparison.metrics.roc().plot()
