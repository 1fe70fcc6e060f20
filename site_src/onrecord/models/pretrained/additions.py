"""What a pretrained encoder adds to a training set."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from onrecord.arrays import Floats, Ints
from onrecord.models.spec import TrainingSet
from onrecord.stats.labelling import is_multilabel
from onrecord.text.embeddings import PretrainedBlock, WholeRows
from onrecord.text.store import FeatureStore


def with_additions(
    training: TrainingSet, block: PretrainedBlock, store: FeatureStore, rows: Ints, present: Ints
) -> TrainingSet:
    if isinstance(block, WholeRows):
        return replace(training, frozen_vectors=block.encoded(store)[0].vectors[rows])
    names = block.class_names(store)
    return training if names is None else with_class_names(training, names[present])


def with_class_names(training: TrainingSet, names: Floats) -> TrainingSet:
    """Each name is one more example of its class, with no terms. It tells when rows are few."""
    if sparse.issparse(training.inputs):
        no_terms = sparse.csr_array((len(names), training.term_columns))
        added = sparse.hstack([no_terms, sparse.csr_array(names)], format="csr")
        inputs = sparse.vstack([training.inputs, added], format="csr")
    else:
        inputs = np.vstack([training.inputs, names])
    own = np.eye(len(names), dtype=np.int8) if is_multilabel(training.truth) else range(len(names))
    return replace(training, inputs=inputs, truth=np.concatenate([training.truth, own]))
