"""Control links: expressions over scene variables that switch a light. They never run as Python."""

import ast
import operator
from collections.abc import Mapping
from functools import lru_cache

import simpleeval

from ..errors import InputError, unknown

MOST_TERMS = 200

_FUNCTIONS = {"abs": abs, "min": min, "max": max}
_CONSTANTS = {"true": 1.0, "false": 0.0}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_SYNTAX = (ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Call, ast.Name)
_ALLOWED = (*_SYNTAX, *_OPERATORS, ast.And, ast.Or, ast.Load)


def is_on(expression: str, variables: Mapping[str, float]) -> bool:
    """Whether a control link holds, such as `time_of_day >= 18 or visibility < 5000`."""
    tree, names = _parse(expression)
    # Every name is checked, so that a slip behind `or` does not wait for nightfall to show.
    for name in names:
        if name not in variables:
            raise unknown("variable", name, variables)
    evaluator = simpleeval.SimpleEval(_OPERATORS, dict(_FUNCTIONS), {**_CONSTANTS, **variables})
    try:
        return bool(evaluator.eval(expression, previously_parsed=tree))
    except (ArithmeticError, TypeError, simpleeval.InvalidExpression) as error:
        raise InputError(f'cannot evaluate "{expression:.80}": {error}') from None


@lru_cache(maxsize=1024)
def _parse(expression: str) -> tuple[ast.expr, list[str]]:
    """The expression's tree and its variables. Without powers or text, none can run away."""
    try:
        tree = ast.parse(expression.strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise InputError(f'cannot read "{expression:.80}": {error.args[0]}') from None
    nodes = list(ast.walk(tree))
    if len(nodes) > MOST_TERMS:
        raise InputError(f"the expression has more than {MOST_TERMS} terms")
    for node in nodes:
        is_number = isinstance(node, ast.Constant) and isinstance(node.value, int | float)
        if not (is_number or isinstance(node, _ALLOWED)):
            raise InputError(
                f'"{expression:.80}" may hold only numbers, variables, + - * / %, comparisons, '
                "and, or, not, if-else, abs, min and max"
            )
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and not (node in called and node.id in _FUNCTIONS)
    }
    return tree, sorted(names - _CONSTANTS.keys())
