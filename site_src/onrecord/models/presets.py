"""The named models. To add one, add a ModelSpec here."""

from dataclasses import replace
from typing import Any

from onrecord.models import guessing, linear, neural, nonlinear
from onrecord.models.pretrained.fine_tuned import fine_tune
from onrecord.models.pretrained.hybrid import hybrid_svm
from onrecord.models.spec import ModelSpec
from onrecord.text.embeddings import Embeddings, WholeRows
from onrecord.text.sequences import Sequences
from onrecord.text.splines import Splines
from onrecord.text.terms import Terms

COUNTS = Terms(weighting="count", limit=5_000)
PRESENCE = Terms(weighting="presence", limit=10_000)
TFIDF = Terms(orders=(1, 2))
WORDS_AND_CHARACTERS = (
    Terms(orders=(1, 2), limit=50_000),
    Terms("characters", (3, 4), limit=50_000),
)
ITERATIONS = {"max_iter": 1_000}

PRESETS = {
    "majority": ModelSpec(
        "Commonest label",
        "Always gives the commonest label.",
        (),
        guessing.commonest,
        balances=(),
        learns_labels_together=True,
        decides_itself=True,
    ),
    "chance": ModelSpec(
        "Random guess",
        "Draws a label at random, each as often as it occurs.",
        (),
        guessing.at_random,
        balances=(),
        learns_labels_together=True,
        decides_itself=True,
    ),
    "length": ModelSpec(
        "Length alone",
        "Knows only how many tokens a text has.",
        (Splines("length"),),
        linear.logistic,
        ITERATIONS | {"C": 1.0},
    ),
    "surface": ModelSpec(
        "Formatting alone",
        "Sees length, line breaks, capitals, digits and punctuation, and no words.",
        (Splines("surface", knots=6),),
        linear.logistic,
        ITERATIONS | {"C": 1.0},
    ),
    "logreg": ModelSpec(
        "Logistic regression on counts",
        "Logistic regression with an L2 penalty on counts of the commonest tokens.",
        (COUNTS,),
        linear.logistic,
        ITERATIONS,
        {"C": (0.01, 0.1, 1.0)},
        balance="weights",
    ),
    "sgd": ModelSpec(
        "SGD on counts",
        "Hinge loss with an L1 penalty, by stochastic gradient descent, on token counts.",
        (COUNTS,),
        linear.hinge_by_descent,
        ITERATIONS,
        {"alpha": (1e-3, 1e-4)},
        balance="weights",
    ),
    "binary_logreg": ModelSpec(
        "Logistic regression on presence",
        "Logistic regression on whether each word occurs.",
        (PRESENCE,),
        linear.logistic,
        ITERATIONS,
        {"C": (0.03, 0.3, 3.0)},
    ),
    "naive_bayes": ModelSpec(
        "Naive Bayes",
        "Multinomial naive Bayes on whether each word and word pair occurs.",
        (Terms(orders=(1, 2), weighting="presence"),),
        linear.naive_bayes,
        tuned={"alpha": (1.0, 0.3, 0.1)},
        balances=(),
    ),
    "tfidf_logreg": ModelSpec(
        "TF-IDF logistic regression",
        "Logistic regression on words and word pairs, weighted by TF-IDF.",
        (TFIDF,),
        linear.logistic,
        ITERATIONS,
        {"C": (1.0, 10.0, 100.0)},
        balance="weights",
        cost=2,
    ),
    "tfidf_svm": ModelSpec(
        "TF-IDF SVM",
        "A linear support vector machine on words and word pairs, weighted by TF-IDF.",
        (TFIDF,),
        linear.svm,
        ITERATIONS,
        {"C": (0.1, 0.4, 1.6)},
        balance="weights",
        cost=2,
    ),
    "nbsvm": ModelSpec(
        "NBSVM",
        "A linear SVM on runs of up to three words, each scaled by its naive Bayes evidence.",
        (Terms(orders=(1, 2, 3), weighting="presence", by_association=True),),
        linear.nbsvm,
        ITERATIONS | {"beta": 0.5, "power": 1.0},
        {"C": (0.003, 0.03, 0.3)},
        cost=3,
    ),
    "tfidf_nbsvm": ModelSpec(
        "TF-IDF NBSVM",
        (
            "NBSVM on runs of up to three words, weighted by TF-IDF so that long texts do "
            "not dominate."
        ),
        (Terms(orders=(1, 2, 3), by_association=True),),
        linear.nbsvm,
        ITERATIONS | {"beta": 1.0},
        {"power": (0.5, 1.0), "C": (0.3, 1.5)},
        cost=3,
    ),
    "wordchar_svm": ModelSpec(
        "Word and character SVM",
        "A linear SVM on words, word pairs and runs of characters, weighted by TF-IDF.",
        WORDS_AND_CHARACTERS,
        linear.svm,
        ITERATIONS,
        {"C": (0.1, 0.3, 1.0)},
        balance="weights",
        cost=4,
    ),
    "wordchar_nbsvm": ModelSpec(
        "Word and character NBSVM",
        "NBSVM on words, word pairs and runs of characters, weighted by TF-IDF.",
        WORDS_AND_CHARACTERS,
        linear.nbsvm,
        ITERATIONS | {"beta": 1.0, "power": 0.5},
        {"C": (0.1, 0.3, 1.0)},
        cost=4,
    ),
    "char_nbsvm": ModelSpec(
        "Character NBSVM",
        "NBSVM on runs of two to five characters, weighted by TF-IDF.",
        (Terms("characters", (2, 3, 4, 5), limit=50_000),),
        linear.nbsvm,
        ITERATIONS | {"beta": 1.0, "power": 0.5},
        {"C": (0.3, 1.0)},
        cost=4,
    ),
    "pair_logreg": ModelSpec(
        "Overlap and difference",
        "Logistic regression on how far two texts overlap, and on the words they share or not.",
        (Terms("pair", (1, 2)), Splines("overlap", knots=5)),
        linear.logistic,
        ITERATIONS,
        {"C": (0.1, 0.3, 1.0, 3.0)},
        cost=4,
    ),
    "knn": ModelSpec(
        "Nearest neighbours",
        "A vote of the most similar training texts, by the cosine of their TF-IDF vectors.",
        (TFIDF,),
        nonlinear.nearest_neighbours,
        tuned={"k": (45, 15, 5)},
        balances=("oversample", "smote", "none"),
        max_rows=20_000,
        cost=6,
    ),
    "kernel_svm": ModelSpec(
        "Kernel SVM",
        "A support vector machine with a radial kernel on TF-IDF words and word pairs.",
        (TFIDF,),
        nonlinear.kernel_svm,
        {"gamma": 0.5},
        {"C": (1.0, 10.0)},
        balance="weights",
        max_rows=4_000,
        cost=6,
    ),
    "dense": ModelSpec(
        "Dense network",
        "A network with one hidden layer, on whether each word occurs.",
        (PRESENCE,),
        nonlinear.dense,
        {"hidden": 64, "alpha": 1e-4, "epochs": 30},
        stops_early=True,
        cost=7,
    ),
    "folded_cnn": ModelSpec(
        "CNN on folded counts",
        "A LeNet-style network on token counts folded into a square grid.",
        (COUNTS,),
        neural.folded_cnn,
        {"dropout": 0.25, "epochs": 20, "learning_rate": 0.002},
        stops_early=True,
        cost=8,
    ),
    "cnn": ModelSpec(
        "CNN on the token sequence",
        "Kim's convolutional network, which reads the tokens in order.",
        (Sequences(),),
        neural.sequence_cnn,
        {"widths": [2, 3, 5], "filters": 100, "dimensions": 64, "pooling": "max", "dropout": 0.5}
        | {"vectors": None, "frozen": False, "epochs": 20, "learning_rate": 0.002},
        balances=("weights", "oversample", "none"),
        stops_early=True,
        cost=9,
    ),
    "embedding": ModelSpec(
        "Sentence embeddings",
        "Logistic regression on the vectors of a pretrained sentence encoder, which stays frozen.",
        (Embeddings(),),
        linear.logistic,
        ITERATIONS,
        {"C": (2.0, 10.0, 50.0)},
        balance="weights",
        cost=10,
    ),
    "hybrid": ModelSpec(
        "Embeddings and TF-IDF",
        (
            "A linear SVM on the vectors of a frozen sentence encoder, and on words, word pairs "
            "and runs of characters, weighted by TF-IDF."
        ),
        (*WORDS_AND_CHARACTERS, Embeddings()),
        hybrid_svm,
        ITERATIONS,
        {"term_weight": (0.35, 0.7), "C": (0.1, 0.5, 2.0)},
        balance="weights",
        cost=11,
    ),
    "transformer": ModelSpec(
        "Fine-tuned transformer",
        "A pretrained encoder, trained further on these rows together with a linear layer.",
        (WholeRows(),),
        fine_tune,
        {"epochs": 8, "learning_rate": 1e-4},
        balances=("weights", "none"),
        learns_labels_together=True,
        stops_early=True,
        cost=12,
    ),
}

# How some presets differ with several labels to a text.
MULTILABEL_CHANGES: dict[str, dict[str, Any]] = {
    "majority": {"title": "Commonest labels", "about": "Always gives the commonest set of labels."},
    "chance": {"about": "Gives each label at random, as often as it occurs."},
    # Each label is a fit of its own, and these have few weights to learn.
    "length": {"max_rows": 10_000},
    "surface": {"max_rows": 10_000},
    # A rare label against all the rest needs stronger regularisation than a class does.
    "hybrid": {"tuned": {"term_weight": (0.7, 1.4), "C": (0.03, 0.1, 0.5)}},
}
LARGE_HYBRID = replace(
    PRESETS["hybrid"],
    about=(
        "A linear SVM on the vectors of a frozen sentence encoder, and on words and word pairs, "
        "weighted by TF-IDF."
    ),
    features=(WORDS_AND_CHARACTERS[0], Embeddings()),
)

# The one fixed, untuned model behind every diagnostic.
PROBE = ModelSpec(
    "Probe",
    "An untuned linear SVM on TF-IDF words and word pairs, with balanced class weights.",
    (TFIDF,),
    linear.svm,
    ITERATIONS | {"C": 0.5},
    balance="weights",
)
