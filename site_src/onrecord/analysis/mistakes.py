"""The rows behind the figures: mistakes, disputed labels, samples and telling tokens."""

import numpy as np
from scipy import sparse

from onrecord.analysis.evidence import Evidence
from onrecord.arrays import Floats, Ints
from onrecord.features.store import holders
from onrecord.results import Example
from onrecord.stats.curves import confusion

SHOWN_MISTAKES = 100  # of each model but the subject, whose mistakes all go into errors.csv
CONFUSIONS, TOKENS = 6, 10
SURE = 0.75


def examples(
    evidence: Evidence, rows: Ints, predicted: Ints, chances: Floats | None
) -> list[Example]:
    corpus, scopes = evidence.corpus, evidence.results.scopes
    ids, texts = corpus.ids[rows].to_list(), corpus.texts.columns[rows].rows()
    return [
        Example(
            ids[place],
            list(texts[place]),
            corpus.classes[corpus.truth[row]],
            corpus.classes[predicted[place]],
            None if chances is None else float(chances[place]),
            tuple(key for key, scope in scopes.items() if scope.members[row]),
        )
        for place, row in enumerate(rows)
    ]


def mistakes(evidence: Evidence, name: str) -> list[Example]:
    run = evidence.results.runs[name]
    predicted, scores = run.output.predicted, run.output.scores
    sureness = (
        np.zeros(len(predicted)) if scores is None else scores[np.arange(len(scores)), predicted]
    )
    wrong = np.flatnonzero(predicted != run.truth)
    wrong = wrong[np.argsort(-sureness[wrong], kind="stable")]
    wrong = wrong if name == evidence.results.subject else wrong[:SHOWN_MISTAKES]
    chances = sureness[wrong] if run.output.probabilistic else None
    return examples(evidence, run.rows[wrong], predicted[wrong], chances)


def samples(evidence: Evidence) -> list[Example]:
    """Test rows to try in the detector, picked by hash and not by how the model does on them."""
    run = evidence.subject
    labels = np.unique(run.truth)[:6]
    places = np.concatenate([np.flatnonzero(run.truth == k)[: 6 // len(labels)] for k in labels])
    return examples(evidence, run.rows[places], run.output.predicted[places], None)


def label_issues(evidence: Evidence) -> list[Example]:
    """Rows given to another class at least as surely as that class's own rows are, on average."""
    rows, chances = evidence.out_of_fold
    truth, top, sureness = evidence.corpus.truth[rows], chances.argmax(axis=1), chances.max(axis=1)
    own = chances[np.arange(len(rows)), truth]
    usual = np.bincount(truth, own, chances.shape[1]) / np.bincount(
        truth, None, chances.shape[1]
    ).clip(1)
    # A common class is likely before any word is read, so the words must have moved the odds.
    prior = np.bincount(truth, minlength=chances.shape[1]) / len(rows)
    disputed = (
        (top != truth) & (sureness >= np.maximum(usual[top], SURE)) & (own < prior[truth] / 2)
    )
    found = np.flatnonzero(disputed)[np.argsort(-sureness[disputed], kind="stable")]
    return examples(evidence, rows[found], top[found], sureness[found])


def telling_tokens(evidence: Evidence) -> dict[tuple[str, str], list[tuple[str, int]]]:
    """For the commonest confusions, tokens far commoner there than in rows labelled rightly."""
    corpus, store, run = evidence.corpus, evidence.store, evidence.subject
    if evidence.diagnostics is None:
        return {}
    counts, train = store.counts("words", 1), evidence.diagnostics.rows
    publishable = store.is_widespread(counts.matrix[train], train)
    errors = confusion(run.truth, run.output.predicted, len(corpus.classes))
    np.fill_diagonal(errors, 0)
    found = {}
    for cell in np.argsort(-errors, axis=None, kind="stable")[
        : min(CONFUSIONS, np.count_nonzero(errors))
    ]:
        label, given = divmod(int(cell), len(corpus.classes))
        wrong, right = (
            run.rows[(run.truth == label) & (run.output.predicted == k)] for k in (given, label)
        )
        in_wrong: sparse.csr_array = counts.matrix[wrong]
        seen, elsewhere = holders(in_wrong), holders(counts.matrix[right])
        expected = (seen + elsewhere + 1) * len(wrong) / (len(wrong) + len(right) + 1)
        excess = (seen - expected) / np.sqrt(expected)
        excess[~publishable | ~store.is_widespread(in_wrong, wrong)] = 0
        top = np.lexsort((counts.keys, -excess))[:TOKENS]
        top = top[excess[top] > 1]
        pair = (corpus.classes[label], corpus.classes[given])
        found[pair] = list(zip(counts.spell(top), seen[top].tolist(), strict=True))
    return found
