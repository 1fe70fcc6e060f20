"""What a pretrained encoder adds to a model's card, and to its costs."""

from dataclasses import replace

import numpy as np

from onrecord.evaluation.setup import Setup
from onrecord.glossary import ENCODER_OPTIONS
from onrecord.models.model import Model
from onrecord.results import EncoderCard, ModelCard
from onrecord.text.embeddings import Embeddings, PretrainedBlock
from onrecord.wording import percent

Costs = dict[str, float | None]


def with_encoder_card(card: ModelCard, block: PretrainedBlock, setup: Setup) -> ModelCard:
    assert block.encoder is not None
    checkpoint, limit = block.encoder.checkpoint, block.encoder.max_tokens
    is_cut = np.any([column.is_cut for column in block.encoded(setup.task.store)], axis=0)
    share = float(is_cut.mean())
    reach = f"The encoder reads a text's first {limit:,} word pieces"
    about = f"{card.about} If these texts are public, the encoder may have been trained on them."
    return replace(
        card,
        about=about if share else f"{about} {reach}, and no text here is longer.",
        notes=card.notes
        + [f"{reach}, which cuts {percent(share)} of the rows short."] * (share > 0),
        options=[*ENCODER_OPTIONS, *card.options],
        pretrained=EncoderCard(checkpoint.name, checkpoint.revision, limit, share),
    )


def with_encoder_costs(costs: Costs, block: PretrainedBlock, model: Model, setup: Setup) -> Costs:
    """Vectors are shared and cached, but a model that is deployed alone must make its own."""
    assert block.encoder is not None
    seconds = np.sum([column.seconds for column in block.encoded(setup.task.store)], axis=0)
    fitted_share = sum(p.fit.rows for p in model.pipelines.values()) / len(setup.split.train)
    added = {"fit_seconds": float(seconds[setup.split.train].sum()) * fitted_share}
    if isinstance(block, Embeddings):  # a fine-tune holds and runs its own encoder
        added |= {
            "predict_seconds": float(seconds[setup.split.test].sum()),
            "parameters": block.encoder.checkpoint.parameters,
            "size_bytes": block.encoder.checkpoint.size_bytes,
        }
    return {
        name: None if cost is None else cost + added.get(name, 0) for name, cost in costs.items()
    }
