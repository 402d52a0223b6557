"""Translates an expression."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from kddsem.model.namespaces import XSD, shorten
from kddsem.query.sql import FALSE, NULL, TRUE, UnsupportedError, all_of, any_of, negate, quote
from kddsem.query.translate import arithmetic, comparison, constants, regexes
from kddsem.query.translate.comparison import truth
from kddsem.query.translate.functions import FUNCTIONS, Function, on_strings
from kddsem.query.tree import Aggregate, Call, Const, Exists, Expression, Group, Var
from kddsem.query.values import DURATION, UNBOUND, Value, either, value_of

#: Some operators repeat their operands, so deep nesting could make SQL of any size.
_LONG, _MAX_LENGTH = 200, 1_000_000
_MIRRORED = {"=": "=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


def aggregate_name(aggregate: Aggregate) -> str:
    """The hidden variable that holds an aggregate after grouping."""
    return f"_:{aggregate!r}"


@dataclass(frozen=True)
class Evaluator:
    bindings: Mapping[str, Value]
    exists: Callable[[Group], str]

    def condition(self, expression: Expression) -> str:
        return comparison.effective(self.value(expression))

    def value(self, expression: Expression) -> Value:
        match expression:
            case Var(name):
                return self.bindings.get(name, UNBOUND)
            case Aggregate():
                return self.bindings.get(aggregate_name(expression), UNBOUND)
            case Const():
                return constants.constant(expression)
            case Exists(group):
                return truth(self.exists(group), certain=True)
        value = self._call(expression)
        if sum(map(len, value.kinds.values())) > _MAX_LENGTH:
            raise UnsupportedError("an expression this large")
        return value

    def _call(self, call: Call) -> Value:
        match call.name, call.arguments:
            case "&&" | "||", operands:
                return truth((all_of if call.name == "&&" else any_of)([*map(self.condition, operands)]))
            case "!", (operand,):
                return truth(negate(self.condition(operand)))
            case "!=", (left, right):
                return truth(negate(self._compare("=", left, right)))
            case "=" | "<" | ">" | "<=" | ">=", (left, right):
                return truth(self._compare(call.name, left, right))
            case "IN", (sought, *options):
                return truth(comparison.among(self.value(sought), [*map(self.value, options)]))
            case "+" | "-", (operand,):
                return arithmetic.signed(call.name, self.value(operand))
            case "+" | "-" | "*" | "/", (left, right):
                return self._calculate(call.name, self.value(left), right)
            case "BOUND", (variable,):
                return truth(self.value(variable).bound, certain=True)
            case "IF", (test, then, otherwise):
                return _choose(self.value(test), self.value(then), self.value(otherwise))
            case "COALESCE", options:
                return _coalesce([*map(self.value, options)])
            case "REGEX" | "REPLACE", (text, *rest):
                return _match(call.name, self.value(text), rest)
        if call.name not in FUNCTIONS or (call.name.startswith(XSD) and len(call.arguments) != 1):
            raise UnsupportedError(f"the function {shorten(call.name)}")
        return _apply(FUNCTIONS[call.name], [*map(self.value, call.arguments)])

    def _compare(self, operator: str, left: Expression, right: Expression) -> str:
        """Only the value of a constant matters here, so it may be written in ways that no kind keeps."""
        if isinstance(left, Const) and not isinstance(right, Const):
            operator, left, right = _MIRRORED[operator], right, left
        if moment := constants.moment(right):
            return comparison.compare_with_moment(operator, self.value(left), moment)
        if (span := constants.span(right)) and not span[0]:
            return comparison.compare(operator, self.value(left), Value({DURATION: constants.integer(span[1])}, True))
        return comparison.compare(operator, self.value(left), self.value(right))

    def _calculate(self, operator: str, left: Value, right: Expression) -> Value:
        span = constants.span(right)
        if span and operator in "+-" and DURATION not in left.kinds:
            sign = -1 if operator == "-" else 1
            return arithmetic.shift(left, sign * span[0], constants.integer(sign * span[1]))
        return arithmetic.calculate(operator, left, self.value(right))


def _apply(function: Function, arguments: list[Value]) -> Value:
    """Call a function. A long argument that it would repeat is written once, and passed through a lambda."""
    result = function(*arguments)
    given = [sql for argument in arguments for sql in argument.kinds.values()]
    repeated = [sql for sql in given if len(sql) > _LONG and any(own.count(sql) > 1 for own in result.kinds.values())]
    if not repeated or any("(SELECT " in sql for sql in given):  # a lambda can hold no subquery
        return result
    names = {sql: f"argument{at}" for at, sql in enumerate(repeated)}
    result = function(*(replace(a, kinds={k: names.get(sql, sql) for k, sql in a.kinds.items()}) for a in arguments))
    for sql, name in names.items():
        kinds = {kind: f"list_transform([{sql}], lambda {name}: {body})[1]" for kind, body in result.kinds.items()}
        result = replace(result, kinds=kinds)
    return result


def _choose(test: Value, then: Value, otherwise: Value) -> Value:
    condition = comparison.effective(test)
    if condition in (TRUE, FALSE, NULL):
        return {TRUE: then, FALSE: otherwise, NULL: UNBOUND}[condition]
    kinds = {
        kind: f"CASE {condition} WHEN TRUE THEN {then.get(kind)} WHEN FALSE THEN {otherwise.get(kind)} END"
        for kind in then.kinds | otherwise.kinds
    }
    return value_of(kinds, finite=then.finite and otherwise.finite)


def _coalesce(options: list[Value]) -> Value:
    found = UNBOUND
    for option in options:
        if found.certain:
            break
        alike = len(found.kinds | option.kinds) == 1
        found = either([found, option if alike else option.only_if(negate(found.bound))], certain=option.certain)
    return replace(found, stored=False)


def _match(name: str, text: Value, arguments: list[Expression]) -> Value:
    given = [term.text for term in arguments if isinstance(term, Const) and term.datatype == XSD + "string"]
    if len(given) < len(arguments):
        raise UnsupportedError(f"{name} with a pattern that is not a constant string")
    if name == "REGEX":
        pattern = quote(regexes.translate(given[0], "".join(given[1:])))
        return on_strings("boolean", lambda sql: f"regexp_matches({sql}, {pattern})")(text)
    flags = "".join(given[2:])
    pattern, new = quote(regexes.translate(given[0], flags)), quote(regexes.replacement(given[0], flags, given[1]))
    return on_strings("string", lambda sql: f"regexp_replace({sql}, {pattern}, {new}, 'g')")(text)
