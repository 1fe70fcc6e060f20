"""The expressions between {{ and }}.

They look like Python but are never run as Python. This walks the few forms that mean something,
so a record can reach the study's figures and nothing else.
"""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace

from onrecord.errors import InputError, suggestion
from onrecord.records.arithmetic import work_out
from onrecord.records.claims import Judge, is_estimate, is_number
from onrecord.records.figures import Figures
from onrecord.records.values import Cited, CitedCheck, Claim, Exhibit, Name, Test
from onrecord.results import Figure, figure_id

SIGNS = {ast.Gt: ">", ast.Lt: "<", ast.GtE: ">=", ast.LtE: "<=", ast.Eq: "==", ast.NotEq: "!="}
ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
CHECK_OUTCOMES = {"passed": ("pass",), "failed": ("fail", "accepted")}


@dataclass(frozen=True)
class Language:
    figures: Figures
    today: Language | None = None  # set where the figures are a snapshot's

    def at(self, snapshot: str) -> Language:
        return Language(self.figures.at(snapshot), self)

    @property
    def as_of(self) -> str:
        return self.figures.snapshot.name if self.figures.snapshot else ""

    @property
    def judge(self) -> Judge:
        return Judge(self.figures)

    def evaluate(self, source: str) -> Cited | Claim | CitedCheck | Exhibit | str:
        try:
            value = self.value(ast.parse(f"({source}\n)", mode="eval").body)
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
            problem = getattr(error, "msg", "too complex")
            raise InputError(f"Cannot read {{{{ {source.strip()[:80]} }}}}: {problem}.") from error
        if isinstance(value, Name):
            card = self.figures.card(value.id)
            return card.name if card else self.figures[value.id]
        if isinstance(value, Cited) and isinstance(value.figure.value, str):
            return value.figure.value
        if isinstance(value, Test):
            raise InputError('A comparison belongs in a claim: claim(a > b, "what it shows").')
        if isinstance(value, Cited | Claim | CitedCheck | Exhibit | str):
            return value
        raise InputError('There is no figure in this expression. Mark a constant as fixed("...").')

    def value(self, node: ast.expr) -> object:
        match node:
            case ast.Constant(str() | int() | float() as constant):
                return constant
            case ast.List(items) | ast.Tuple(items):
                return [self.value(item) for item in items]
            case ast.Name("true" | "false" as word):
                return word == "true"
            case ast.Name(name):
                return Name(self.figures.canonical(name))
            case ast.Attribute(owner, part):
                return self.member(self.value(owner), part)
            case ast.Subscript(owner, ast.Constant(part)):
                return self.member(self.value(owner), str(part))
            case ast.Call(ast.Name(name), arguments, keywords):
                return self.call(name, arguments, keywords)
            case ast.Compare(left, signs, others) if all(type(sign) in SIGNS for sign in signs):
                sides = [self.resolved(side) for side in (left, *others)]
                steps = zip(sides, signs, sides[1:], strict=False)
                return combined(
                    [self.judge.compare(a, SIGNS[type(s)], b) for a, s, b in steps], all
                )
            case ast.BoolOp(kind, parts):
                return combined(
                    [self.test(p) for p in parts], all if isinstance(kind, ast.And) else any
                )
            case ast.UnaryOp(ast.Not(), operand):
                if (test := self.test(operand)).is_statistical:
                    raise InputError(
                        "`not` cannot apply to a test: failing to show a thing does not show its "
                        "opposite. Use inconclusive(a, b) or equivalent(a, b, within=0.01)."
                    )
                return replace(test, holds=not test.holds)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
            case ast.BinOp(left, kind, right) if type(kind) in ARITHMETIC:
                return self.arithmetic(
                    self.resolved(left), ARITHMETIC[type(kind)], self.resolved(right)
                )
        raise InputError(f"`{ast.unparse(node)[:80]}` is not part of the record language.")

    def resolved(self, node: ast.expr) -> object:
        """A value that is a figure or a whole run, never a misspelling."""
        value = self.value(node)
        is_partial = isinstance(value, Name) and not self.figures.has_predictions(value.id)
        return self.figures[value.id] if isinstance(value, Name) and is_partial else value

    def test(self, node: ast.expr) -> Test:
        value = self.resolved(node)
        if isinstance(value, CitedCheck):
            return self.judge.outcome(value, "pass")
        if not isinstance(value, Test):
            raise InputError(f"`{ast.unparse(node)}` is not a comparison, so it cannot be claimed.")
        return value

    def member(self, owner: object, part: str) -> object:
        results = self.figures.results
        match owner:
            case Name(id) if figure_id(id, part) in self.figures:
                return self.figures[figure_id(id, part)]
            case Name(id) if part in ("name", "title") and self.figures.card(id):
                return getattr(self.figures.card(id), part)
            case Name("data") if part == "positive" and results.target.positive_label:
                return results.target.positive_label
            case Name(id):
                return Name(figure_id(id, part))
            case Cited(id, figure) if part == "n" and figure.n is not None:
                rows = Figure("count", f"Rows behind {figure.about}", "counted", figure.n)
                return Cited(f"({id}).n" if owner.is_compound else f"{id}.n", rows)
            case Cited() if part in ("value", "low", "high") and is_estimate(owner):
                return replace(owner, part=part)
            case Cited(_, figure) if part == "value" and not owner.varies:
                return figure.value
            case CitedCheck() if part in CHECK_OUTCOMES:
                return self.judge.outcome(owner, *CHECK_OUTCOMES[part])
            case CitedCheck(_, finding) if part in ("status", "message", "remedy"):
                return getattr(finding, part)
        raise InputError(f"There is no .{part} here.")

    def arithmetic(self, left: object, sign: str, right: object) -> object:
        if is_estimate(left) or is_estimate(right):
            if sign != "-" or not (is_estimate(left) and is_estimate(right)):
                raise InputError(
                    "The only arithmetic on an estimate is subtracting another estimate."
                )
            return self.judge.gap(left, right)
        return work_out(left, sign, right)

    def call(self, name: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> object:
        functions: dict[str, Callable[..., object]] = {
            "claim": lambda test, text: self.claim(arguments[0], test, expect_text(text)),
            "inconclusive": self.judge.inconclusive,
            "equivalent": self.judge.equivalent,
            "faster": self.judge.faster,
            "check": self.check,
            "fixed": lambda constant: (
                str(constant) if is_number(constant) else expect_text(constant)
            ),
            "percent": as_percent,
            "plot": lambda name, **options: self.exhibit("plot", name, options),
            "table": lambda name="models", **options: self.exhibit("table", name, options),
        }
        if name not in functions:
            raise InputError(f"There is no function {name}. {suggestion(name, functions)}")
        if name == "claim" and not arguments:
            raise InputError('Write a claim as claim(a > b, "what it shows").')
        given = [
            self.test(node) if name == "claim" and place == 0 else self.resolved(node)
            for place, node in enumerate(arguments)
        ]
        named = {keyword.arg or "": self.resolved(keyword.value) for keyword in keywords}
        try:
            inspect.signature(functions[name]).bind(*given, **named)
        except TypeError as error:
            raise InputError(f"{name}(): {error}.") from error
        return functions[name](*given, **named)

    def claim(self, node: ast.expr, test: Test, text: str) -> Claim:
        claim = Claim(test, ast.unparse(node), text, self.as_of)
        if self.today is None:
            return claim
        try:
            return replace(claim, today=self.today.test(node))
        except InputError as error:  # as when a model that it names has since been dropped
            return replace(claim, today=str(error))

    def check(self, name: object) -> CitedCheck:
        checks = self.figures.results.checks
        if not isinstance(name, str) or name not in checks:
            raise InputError(f"There is no check {name!r}. {suggestion(str(name), checks)}")
        return CitedCheck(name, checks[name], self.as_of)

    def exhibit(self, kind: str, name: object, options: dict[str, object]) -> Exhibit:
        def by_id(value: object) -> object:
            if isinstance(value, list):
                return [by_id(item) for item in value]
            if isinstance(value, Name | Cited):
                return value.id.removeprefix(self.figures.prefix)
            return value

        options = {key: by_id(value) for key, value in options.items()}
        return Exhibit(kind, expect_text(name), options, self.as_of)


def combined(tests: list[Test], rule: Callable[[list[bool]], bool]) -> Test:
    evidence = ". ".join(dict.fromkeys(test.evidence for test in tests))
    return Test(rule([t.holds for t in tests]), evidence, any(t.is_statistical for t in tests))


def expect_text(value: object) -> str:
    if not isinstance(value, str):
        raise InputError("Expected some text in quotes here.")
    return value


def as_percent(figure: object) -> Cited:
    if not isinstance(figure, Cited):
        raise InputError("percent() takes a figure.")
    return replace(figure, as_percent=True)
