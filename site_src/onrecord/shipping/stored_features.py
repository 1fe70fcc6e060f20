"""Feature blocks as a model file holds them. `StoredBlock` lists all that a file may name."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt

from onrecord.shipping.stored import FloatVector, IntVector, KeyVector, Stored
from onrecord.shipping.stored_encoder import StoredEncoder
from onrecord.text.embeddings import Embeddings
from onrecord.text.sequences import FittedSequences, RawColumns
from onrecord.text.splines import FittedSplines
from onrecord.text.terms import FittedTerms, Terms

Order = Annotated[int, Field(ge=1, le=16)]


class StoredTerms(Stored):
    kind: Literal["terms"] = "terms"
    unit: Literal["words", "characters", "pair"]
    orders: list[Order]
    weighting: Literal["count", "presence", "tfidf"]
    keys: list[KeyVector]
    idf: IntVector | None

    @classmethod
    def of(cls, block: FittedTerms) -> Self:
        terms = block.terms
        return cls(
            unit=terms.unit,
            orders=list(terms.orders),
            weighting=terms.weighting,
            keys=block.keys,
            idf=block.idf,
        )

    def restored(self) -> FittedTerms:
        terms = Terms(unit=self.unit, orders=tuple(self.orders), weighting=self.weighting)
        return FittedTerms(terms, self.keys, self.idf)


class StoredMeasure(Stored):
    name: str
    knots: FloatVector


class StoredSplines(Stored):
    kind: Literal["splines"] = "splines"
    family: str
    measures: list[StoredMeasure]

    @classmethod
    def of(cls, block: FittedSplines) -> Self:
        measures = [StoredMeasure(name=name, knots=knots) for name, knots in block.knots.items()]
        return cls(family=block.family, measures=measures)

    def restored(self) -> FittedSplines:
        return FittedSplines(self.family, {one.name: one.knots for one in self.measures})


class StoredSequence(Stored):
    kind: Literal["sequence"] = "sequence"
    words: StoredTerms
    max_tokens: PositiveInt

    @classmethod
    def of(cls, block: FittedSequences) -> Self:
        return cls(words=StoredTerms.of(block.words), max_tokens=block.max_tokens)

    def restored(self) -> FittedSequences:
        return FittedSequences(self.words.restored(), self.max_tokens)


class StoredEmbeddings(Stored):
    kind: Literal["embeddings"] = "embeddings"
    encoder: StoredEncoder

    @classmethod
    def of(cls, block: Embeddings) -> Self:
        assert block.encoder is not None
        return cls(encoder=StoredEncoder.of(block.encoder))

    def restored(self) -> Embeddings:
        return Embeddings(self.encoder.restored())


class StoredText(Stored):
    kind: Literal["text"] = "text"

    def restored(self) -> RawColumns:
        return RawColumns()


StoredBlock = Annotated[
    StoredTerms | StoredSplines | StoredSequence | StoredEmbeddings | StoredText,
    Field(discriminator="kind"),
]


def stored_block(
    block: FittedTerms | FittedSplines | FittedSequences | Embeddings | RawColumns,
) -> StoredBlock:
    match block:
        case FittedTerms():
            return StoredTerms.of(block)
        case FittedSplines():
            return StoredSplines.of(block)
        case FittedSequences():
            return StoredSequence.of(block)
        case Embeddings():
            return StoredEmbeddings.of(block)
        case RawColumns():
            return StoredText()
