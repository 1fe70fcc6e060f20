"""Fine-tuning: a linear layer is fitted on the frozen vectors, and then both train together.

A layer that starts from random weights would first undo what the encoder knows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from onrecord.arrays import Ints
from onrecord.models import linear
from onrecord.models.one_vs_rest import one_vs_rest
from onrecord.models.pretrained.fine_tuned import FineTuned
from onrecord.models.spec import TrainingSet
from onrecord.models.stopping import best_epoch
from onrecord.stats.labelling import is_multilabel
from onrecord.text.pretrained import network
from onrecord.text.pretrained.checkpoint import Checkpoint, read_files
from onrecord.text.pretrained.countdown import countdown
from onrecord.text.pretrained.encoder import SentenceEncoder

BATCH = 32
POOL = 16  # this many batches are drawn at once and sorted by length, which saves most padding
WARM_UP = 0.3  # of an epoch
DECAY = 0.7  # each epoch. It owes nothing to `epochs`, so a refit follows the same course.
FIRST_C = 10.0


def train(
    training: TrainingSet, encoder: SentenceEncoder, epochs: int, learning_rate: float
) -> FineTuned:
    torch.set_num_threads(network.THREADS)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(training.seed)
        run = Run.start(training, encoder)
        optimiser = torch.optim.AdamW(run.trainable, learning_rate)
        steps = -(-len(training.truth) // BATCH)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min(1, (step + 1) / (WARM_UP * steps)) * DECAY ** (step / steps)
        )
        draws, lengths = np.random.default_rng(training.seed), run.texts.lengths

        def epoch(number: int) -> FineTuned:
            bound = "" if training.stop_on is None else "at most "
            step = f"Fine-tuning on {len(lengths):,} rows, epoch {number} of {bound}{epochs}"
            with countdown(step, int(lengths.sum())) as progress:
                for rows in shuffled_batches(lengths, draws):
                    run.add_gradient(rows)
                    torch.nn.utils.clip_grad_norm_(run.trainable, 1.0)
                    optimiser.step()
                    optimiser.zero_grad()
                    schedule.step()
                    progress.update(int(lengths[rows].sum()))
            return run.kept(number)

        return best_epoch(epoch, training, epochs)


def shuffled_batches(lengths: Ints, draws: np.random.Generator) -> Iterator[Ints]:
    order, found = draws.permutation(len(lengths)), []
    for pool in np.split(order, range(POOL * BATCH, len(order), POOL * BATCH)):
        by_length = pool[np.argsort(lengths[pool], kind="stable")]
        found += np.split(by_length, range(BATCH, len(pool), BATCH))
    return (found[place] for place in draws.permutation(len(found)))


@dataclass(frozen=True)
class Run:
    training: TrainingSet
    encoder: SentenceEncoder
    body: SentenceTransformer
    texts: network.Tokenised
    kernel: torch.Tensor
    bias: torch.Tensor

    @classmethod
    def start(cls, training: TrainingSet, encoder: SentenceEncoder) -> Run:
        rows, body = training.inputs.rows(), network.load(encoder).train()
        frozen = replace(training, inputs=training.frozen_vectors)
        learn = partial(linear.logistic, C=FIRST_C, max_iter=1_000)
        first = one_vs_rest(learn, frozen) if is_multilabel(training.truth) else learn(frozen)
        kernel, bias = (
            torch.tensor(values, dtype=torch.float32, device=body.device, requires_grad=True)
            for values in (
                linear.two_sided(first.steps * first.step),
                linear.two_sided(first.bias[None])[0],
            )
        )
        # The table of word vectors is half of a small encoder, and few of its rows would move.
        assert body.transformers_model is not None
        body.transformers_model.get_input_embeddings().requires_grad_(False)
        return cls(training, encoder, body, network.tokenise(body, rows), kernel, bias)

    @property
    def trainable(self) -> list[torch.Tensor]:
        assert self.body.transformers_model is not None
        own = self.body.transformers_model.parameters()
        return [self.kernel, self.bias, *(values for values in own if values.requires_grad)]

    def add_gradient(self, rows: Ints) -> None:
        """Long texts go a few at a time, which bounds the memory."""
        most = max(1, network.BATCH_TOKENS // int(self.texts.lengths[rows].max(initial=1)))
        weights, device = self.training.weights, self.body.device
        for part in np.split(rows, range(most, len(rows), most)):
            logits = network.embed(self.body, self.texts, part) @ self.kernel + self.bias
            truth = torch.tensor(self.training.truth[part], dtype=torch.long, device=device)
            if is_multilabel(self.training.truth):
                losses = binary_cross_entropy_with_logits(logits, truth.float(), reduction="none")
            else:
                losses = cross_entropy(logits, truth, reduction="none")
            if weights is not None:
                losses = losses * losses.new_tensor(weights[part])
            torch.autograd.backward(losses.sum() / BATCH)

    def kept(self, epochs: int) -> FineTuned:
        """A copy of the model as it stands, in the form that is scored, cached and exported."""
        start = self.encoder.checkpoint
        files = {n: data for n, data in start.files().items() if not n.startswith("model")}
        with TemporaryDirectory(prefix="onrecord-") as folder, network.quietly():
            assert self.body.transformers_model is not None
            self.body.transformers_model.save_pretrained(folder)
            files |= read_files(Path(folder))
        encoder = replace(self.encoder, checkpoint=Checkpoint.of_files(start.name, files))
        kernel, bias = (values.detach().cpu().numpy().copy() for values in (self.kernel, self.bias))
        return FineTuned(encoder, kernel, bias, epochs)
