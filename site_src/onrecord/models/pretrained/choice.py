"""Which encoder a model starts from: the one that the study names, or one that suits its texts."""

from dataclasses import replace
from functools import partial

import numpy as np
lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.errors import InputError
from onrecord.models.pretrained.fine_tuned import fine_tune
from onrecord.models.spec import ModelSpec
from onrecord.study.study import Study
from onrecord.text.counts import count_tokens
from onrecord.text.embeddings import PretrainedBlock
from onrecord.text.pretrained.checkpoint import Checkpoint
from onrecord.text.pretrained.encoder import SentenceEncoder
from onrecord.text.tokens import Tokens

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Pinned, so that a study gives the same figures whenever it is built.
REVISIONS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
LEAST_TOKENS = 8

# Words of one or two letters, and these, are common in other languages too.
FOREIGN_TOO = {"also", "any", "are", "for", "had", "her", "mill", "per", "via", "was", "con", "des"}
SAMPLE_ROWS = 2_000
TELLING_WORDS = 8  # a shorter text may well be English and hold none of them
WORD_SHARE, TEXT_SHARE = 0.05, 0.85


def default_encoder(tokens: Tokens, rows: Ints) -> str:
    """The multilingual one unless the texts are clearly English, since it reads English too."""
    counts = count_tokens(tokens.take(rows[:SAMPLE_ROWS])).astype(np.int32)
    words = counts @ tokens.vocabulary.str.contains(r"^\p{L}").to_numpy()
    common = [word for word in ENGLISH_STOP_WORDS - FOREIGN_TOO if len(word) > 2]
    english = counts @ tokens.vocabulary.is_in(common).to_numpy()
    telling = words >= min(TELLING_WORDS, np.median(words))
    is_english = english[telling] > WORD_SHARE * words[telling]
    return ENGLISH if is_english.mean() >= TEXT_SHARE else MULTILINGUAL


def chosen_encoder(
    study: Study,
    dataset: Dataset,
    train: Ints,
    encoder: str | None = None,
    revision: str | None = None,
    max_tokens: int | None = None,
) -> SentenceEncoder:
    if dataset.settings.tokens == "ids":
        raise InputError("A pretrained encoder reads words, and these texts are token ids.")
    folder = study.encoder_folder(encoder)
    if revision and (folder or not encoder):
        raise InputError(
            "`revision` goes with an `encoder` that names one on the Hugging Face Hub."
        )
    name = encoder or default_encoder(dataset.texts.tokens, train)
    if folder:
        checkpoint = Checkpoint.in_folder(folder)
    else:
        checkpoint = Checkpoint.on_hub(name, revision or REVISIONS.get(name))
    if max_tokens and not LEAST_TOKENS <= max_tokens <= checkpoint.most_tokens:
        raise InputError(
            f"For the encoder {checkpoint.name}, `max_tokens` runs from {LEAST_TOKENS} to "
            f"{checkpoint.most_tokens}."
        )
    return SentenceEncoder(checkpoint, max_tokens or checkpoint.usual_tokens)


def with_encoder(preset: ModelSpec, encoder: SentenceEncoder) -> ModelSpec:
    features = (
        replace(block, encoder=encoder) if isinstance(block, PretrainedBlock) else block
        for block in preset.features
    )
    learn = partial(fine_tune, encoder=encoder) if preset.learn is fine_tune else preset.learn
    return replace(preset, features=tuple(features), learn=learn)
