"""Sums, differences, products and ratios of figures that have no interval."""

import operator

from onrecord.errors import InputError
from onrecord.records.claims import is_number, measured
from onrecord.records.values import Cited, joined_id
from onrecord.results import Figure, Kind

OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def work_out(left: object, sign: str, right: object) -> object:
    cited = [side for side in (left, right) if isinstance(side, Cited)]
    a, b = (side.figure.value if isinstance(side, Cited) else side for side in (left, right))
    if not (is_number(a) and is_number(b)) or (sign == "/" and not b):
        raise InputError(f"Cannot work out {measured(left, right) or left} with {sign}.")
    value = OPERATIONS[sign](a, b)
    if not cited:
        return value
    figure = Figure(kind_of(sign, cited), measured(*cited), "worked out", value)
    from_timing = any(side.varies for side in cited)
    return Cited(joined_id(left, sign, right), figure, is_compound=True, from_timing=from_timing)


def kind_of(sign: str, operands: list[Cited]) -> Kind:
    """Only a sum or a difference keeps its unit: bytes over a thousand are no longer bytes."""
    kinds = {operand.figure.kind for operand in operands}
    if sign in "*/":
        return "number"
    if len(kinds) == 1:
        return "number" if "setting" in kinds else kinds.pop()
    if kinds & {"seconds", "bytes"} and not kinds & {"number", "reported"}:
        raise InputError(f"These have different units: {measured(*operands)}.")
    return "number"
