"""Changes that the mathematics around them undoes."""

import ast

from pengrade.release.audit.harmless.flow import Flow, is_pure
from pengrade.release.audit.harmless.normal_form import with_value
from pengrade.release.audit.slips import called

_EVEN = {"abs", "absolute", "fabs", "square", "hypot", "norm", "cos", "cosh"}
_ORDER_ONLY = {"argmin", "argmax", "argsort", "idxmin", "idxmax"}
_TIES = [{ast.Lt, ast.LtE}, {ast.Gt, ast.GtE}]


def loses_its_sign(node: ast.AST, flow: Flow) -> bool:
    def is_even(value: ast.AST, parent: ast.AST) -> bool:
        match parent:
            case ast.BinOp(base, ast.Pow(), ast.Constant(int(power) | float(power))):
                return value is base and power % 2 == 0
            case ast.BinOp(ast.Name(left), ast.Mult() | ast.MatMult(), ast.Name(right)):
                return left == right
            case ast.Call(args=[ast.Name(left), ast.Name(right)]) if called(parent) == "dot":
                return left == right
            case ast.Call(args=[first, *_]):
                return called(parent) in _EVEN and (value is first or called(parent) == "hypot")
            case ast.Attribute(attr="abs"):
                return True
        return False

    def is_odd(value: ast.AST, parent: ast.AST) -> bool:
        match parent:
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                return True
            case ast.Subscript(whole):
                return value is whole
        return False

    return flow.only_reaches(node, is_even, is_odd)


def is_only_ranked(node: ast.AST, flow: Flow) -> bool:
    def ranks(value: ast.AST, parent: ast.AST) -> bool:
        if isinstance(parent, ast.Attribute):
            return parent.attr in _ORDER_ONLY
        return called(parent) in _ORDER_ONLY and getattr(parent, "args", [])[:1] == [value]

    return flow.only_reaches(node, ranks, lambda value, parent: False)


def ties_agree(old: ast.AST, new: ast.AST, flow: Flow) -> bool:
    """`<` became `<=` in a choice whose two outcomes are equal at a tie: `a if a < b else b`."""
    match old, new:
        case ast.Compare(left, [before], [right]), ast.Compare(_, [after]):
            if {type(before), type(after)} not in _TIES or not is_pure(old):
                return False
        case _:
            return False
    match flow.parents[old]:
        case ast.IfExp(test, one, other) | ast.Call(
            ast.Attribute(attr="where"), [test, one, other]
        ):
            pass
        case ast.If(test, [ast.Return(ast.expr() as one)], [ast.Return(ast.expr() as other)]):
            pass
        case ast.If(test, [ast.Assign([target], one)], []):
            other = ast.parse(ast.unparse(target), mode="eval").body
        case _:
            return False
    unknown, known = (right, left) if isinstance(left, ast.Constant) else (left, right)
    return test is old and with_value(one, unknown, known) == with_value(other, unknown, known)


def is_symmetric(function: ast.FunctionDef, first: int, second: int) -> bool:
    """Its two parameters only ever meet as `a == b`, or in a difference that loses its sign."""
    parameters = [parameter.arg for parameter in function.args.args]
    if second >= len(parameters) or function.decorator_list:
        return False
    pair, flow = {parameters[first], parameters[second]}, Flow(ast.Module([function], []), ())

    def named(node: ast.AST) -> str:
        if isinstance(node, ast.Call) and called(node) in ("array", "asarray") and node.args:
            node = node.args[0]
        return getattr(node, "id", "")

    def is_fair(use: ast.AST) -> bool:
        parent = flow.parents[use]
        match flow.parents[parent] if named(parent) in pair else parent:
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
                return {named(left), named(right)} == pair
            case ast.BinOp(left, ast.Sub(), right) as difference:
                return {named(left), named(right)} == pair and loses_its_sign(difference, flow)
        return False

    return all(is_fair(n) for n in ast.walk(function) if isinstance(n, ast.Name) and n.id in pair)
