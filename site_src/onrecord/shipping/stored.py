"""What the parts of a model file are made of.

A stored part is a promise to every later release, so it is declared apart from the class that it
restores. That class may be renamed or reshaped; the stored names and their meanings may not.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PlainValidator
from scipy import sparse

from onrecord.limits import MAX_CLASSES

MOST_COLUMNS = 10_000_000


def array_of(kind: type[np.generic], *dimensions: int) -> PlainValidator:
    def check(value: object) -> object:
        if not isinstance(value, np.ndarray) or not np.issubdtype(value.dtype, kind):
            raise ValueError(f"expected an array of {kind.__name__}")
        if value.ndim not in dimensions or not np.isfinite(value).all():
            raise ValueError("expected another shape, and finite numbers")
        return value

    return PlainValidator(check)


FloatVector = Annotated[Any, array_of(np.floating, 1)]
FloatTensor = Annotated[Any, array_of(np.floating, 2, 3, 4)]
IntVector = Annotated[Any, array_of(np.integer, 1)]
IntMatrix = Annotated[Any, array_of(np.integer, 2)]
KeyVector = Annotated[Any, array_of(np.uint64, 1)]
ClassNumber = Annotated[int, Field(ge=0, lt=MAX_CLASSES)]


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class StoredRows(Stored):
    """A sparse matrix, in compressed rows."""

    values: FloatVector
    columns: IntVector
    row_starts: IntVector
    width: int = Field(ge=0, le=MOST_COLUMNS)

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Self:
        width = matrix.shape[1]
        return cls(
            values=matrix.data, columns=matrix.indices, row_starts=matrix.indptr, width=width
        )

    def restored(self) -> sparse.csr_array:
        shape = (len(self.row_starts) - 1, self.width)
        matrix = sparse.csr_array((self.values, self.columns, self.row_starts), shape)
        matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices
        return matrix


class StoredLayer(Stored):
    kernel: FloatTensor
    bias: FloatVector

    @classmethod
    def of(cls, weights: Mapping[str, Any]) -> Self:
        return cls(kernel=weights["kernel"], bias=weights["bias"])

    def restored(self) -> dict[str, Any]:
        return {"kernel": self.kernel, "bias": self.bias}
