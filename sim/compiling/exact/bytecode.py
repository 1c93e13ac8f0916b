"""Turns each of Python's bytecode instructions into operations that have rules.

Using bytecode, and not source, keeps Python's order of evaluation, and works for code that was
typed at a prompt. `except` clauses are never compiled, because anything that would raise bails out
first.
"""

import builtins
import dis
import operator
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

from sim.compiling.exact.emitter import CALL, Emitter, rule
from sim.compiling.exact.frames import Closure, Frame, accesses
from sim.compiling.exact.kinds import UNSET, Fixed, Lazy, Slice, Tuple, UnsupportedError, Value
from sim.compiling.exact.rules.sequences import advanced, cursor, has_next, new_list, unpacked
from sim.compiling.exact.rules.values import bound_arguments, constant, text_of

Handler = Callable[[Frame, dis.Instruction], None]

_NULL = Value(Fixed(object()))  # Python pushes this beside a function that is not a method
_HANDLERS: dict[str, Handler] = {}
_ARITHMETIC = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "<<": "lshift",
    ">>": "rshift",
    "&": "and",
    "|": "or",
    "^": "xor",
}
_OPERATORS = {
    **_ARITHMETIC,
    **{f"{sign}=": f"i{name}" for sign, name in _ARITHMETIC.items()},
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
    "==": "eq",
    "!=": "ne",
    "[]": "getitem",
    "UNARY_NEGATIVE": "neg",
    "UNARY_INVERT": "invert",
    "UNARY_NOT": "not",
    "UNARY_POSITIVE": "pos",
    "INTRINSIC_UNARY_POSITIVE": "pos",
}


@rule("inline", Fixed, keywords=None)
def _inline(code: Emitter, callee: Value, /, *args: Value, **named: Value) -> Value:
    target = callee.kind.value
    function, outer = target if isinstance(target, Closure) else (target, None)
    given = bound_arguments(code, function, args, named, follow_wrapped=False)
    # A comprehension's argument is named ".0", which a signature cannot show.
    names = [name if name in function.__code__.co_varnames else ".0" for name in given]
    variables = dict(zip(names, given.values(), strict=True))
    return Frame(code, function, outer).run(variables, _execute)


def _execute(frame: Frame, instruction: dis.Instruction) -> None:
    name = instruction.opname
    if "_FAST" in name:
        _use_variables(frame, instruction)
    elif "JUMP_" in name:
        _jump(frame, instruction)
    elif name in _HANDLERS:
        _HANDLERS[name](frame, instruction)
    else:
        raise UnsupportedError(f"Python's {name.lower().replace('_', ' ')}")


def _handles(names: str) -> Callable[[Handler], None]:
    """Register the handler of some instructions, which are named as in the module `dis`."""
    return lambda handler: _HANDLERS.update(dict.fromkeys(names.split(), handler))


def _operator(name: str) -> Any:
    if name not in _OPERATORS:
        raise UnsupportedError(name.lower().replace("_", " "))
    return getattr(operator, f"__{_OPERATORS[name]}__")


def _apply(frame: Frame, operation: Any, count: int) -> None:
    """Replace the top `count` values on the stack with the result of an operation on them."""
    frame.stack.append(frame.emitter.apply(operation, *frame.pop(count)))


def _resize(frame: Frame, instruction: dis.Instruction, done: int, jump: bool = False) -> None:
    """Pop or pad the stack to the height that it has in this version of Python.

    `done` is how many values the handler itself adds to the stack.
    """
    change = dis.stack_effect(instruction.opcode, instruction.arg, jump=jump) - done
    frame.pop(max(-change, 0))
    frame.stack += [_NULL] * change


@_handles("RESUME NOP NOT_TAKEN EXTENDED_ARG PRECALL MAKE_CELL COPY_FREE_VARS")
def _nothing(frame: Frame, instruction: dis.Instruction) -> None:
    pass


@_handles("POP_TOP POP_ITER END_FOR PUSH_NULL LOAD_CLOSURE")
def _adjust_stack(frame: Frame, instruction: dis.Instruction) -> None:
    _resize(frame, instruction, 0)


@_handles("COPY")
def _copy(frame: Frame, instruction: dis.Instruction) -> None:
    frame.stack.append(_require_reusable(frame.stack[-instruction.argval]))


@_handles("SWAP")
def _swap(frame: Frame, instruction: dis.Instruction) -> None:
    stack, other = frame.stack, -instruction.argval
    stack[-1], stack[other] = stack[other], stack[-1]


def _require_reusable(value: Value) -> Value:
    """Return the value, unless it is an iterator, which a second loop would find used up."""
    if isinstance(value.kind.unwrapped, Lazy):
        raise UnsupportedError("zip, enumerate or reversed away from the loop over it")
    return value


# Names


@_handles("LOAD_CONST LOAD_SMALL_INT RETURN_CONST LOAD_COMMON_CONSTANT")
def _load_constant(frame: Frame, instruction: dis.Instruction) -> None:
    value = instruction.argval
    if instruction.opname == "LOAD_COMMON_CONSTANT":
        value = vars(dis)["_common_constants"][instruction.arg]
    frame.stack.append(constant(frame.emitter, value))
    if instruction.opname == "RETURN_CONST":
        frame.return_value(frame.stack.pop())


def _use_variables(frame: Frame, instruction: dis.Instruction) -> None:
    for verb, name in accesses(instruction):
        is_cell = name in frame.bytecode.co_cellvars + frame.bytecode.co_freevars
        if verb == "STORE":
            frame.variables[name] = frame.stack.pop()
        elif instruction.opname == "LOAD_FAST_AND_CLEAR":  # this begins a comprehension
            if is_cell:
                raise UnsupportedError(f"{name} both in a comprehension and in an inner function")
            frame.stack.append(frame.variables.pop(name, Value(UNSET)))
        elif verb == "DELETE":
            _read(frame, name)
            del frame.variables[name]
        else:
            frame.stack.append(_NULL if is_cell else _read(frame, name))


def _read(frame: Frame, name: str) -> Value:
    value = frame.emitter.unwrap(frame.variables.get(name, Value(UNSET)), UNSET)
    return _require_reusable(value) if frame.is_users else value


@_handles("LOAD_DEREF")
def _load_cell(frame: Frame, instruction: dis.Instruction) -> None:
    name, owner = instruction.argval, frame
    while name in owner.bytecode.co_freevars and owner.outer:
        owner = owner.outer
    if name in owner.bytecode.co_freevars:
        cells = dict(zip(owner.bytecode.co_freevars, owner.function.__closure__ or (), strict=True))
        frame.stack.append(constant(frame.emitter, cells[name].cell_contents))
    elif owner in frame.emitter.frames:
        frame.stack.append(_read(owner, name))
    else:
        raise UnsupportedError("an inner function that outlives the one around it")


@_handles("STORE_DEREF")
def _store_cell(frame: Frame, instruction: dis.Instruction) -> None:
    if instruction.argval in frame.bytecode.co_freevars:
        raise UnsupportedError("nonlocal")
    frame.variables[instruction.argval] = frame.stack.pop()


@_handles("LOAD_GLOBAL")
def _load_global(frame: Frame, instruction: dis.Instruction) -> None:
    name, names = instruction.argval, frame.function.__globals__
    if name not in names and name not in vars(builtins):
        raise UnsupportedError(f"{name}, which is not defined")
    _resize(frame, instruction, 1)
    frame.stack.append(constant(frame.emitter, (names if name in names else vars(builtins))[name]))


@_handles("LOAD_ATTR LOAD_METHOD")
def _load_attribute(frame: Frame, instruction: dis.Instruction) -> None:
    frame.stack.append(constant(frame.emitter, instruction.argval))
    _apply(frame, "get attribute", 2)
    _resize(frame, instruction, 0)


@_handles("STORE_ATTR")
def _store_attribute(frame: Frame, instruction: dis.Instruction) -> None:
    value, owner = frame.pop(2)
    frame.emitter.apply("set attribute", owner, constant(frame.emitter, instruction.argval), value)


# Operators


@_handles("BINARY_OP")
def _binary(frame: Frame, instruction: dis.Instruction) -> None:
    _apply(frame, _operator(instruction.argrepr), 2)


@_handles("COMPARE_OP")
def _compare(frame: Frame, instruction: dis.Instruction) -> None:
    _apply(frame, _operator(instruction.argval), 2)
    if instruction.argrepr.startswith("bool"):
        _apply(frame, bool, 1)


@_handles("UNARY_NEGATIVE UNARY_POSITIVE UNARY_INVERT UNARY_NOT CALL_INTRINSIC_1")
def _unary(frame: Frame, instruction: dis.Instruction) -> None:
    _apply(frame, _operator(instruction.argrepr or instruction.opname), 1)


@_handles("TO_BOOL")
def _to_bool(frame: Frame, instruction: dis.Instruction) -> None:
    _apply(frame, bool, 1)


@_handles("IS_OP CONTAINS_OP")
def _is_or_in(frame: Frame, instruction: dis.Instruction) -> None:
    _apply(frame, operator.is_ if instruction.opname == "IS_OP" else "in", 2)
    if instruction.arg:
        _apply(frame, operator.not_, 1)


# Sequences


@_handles("BUILD_TUPLE")
def _build_tuple(frame: Frame, instruction: dis.Instruction) -> None:
    frame.stack.append(Tuple.pack(list(map(_require_reusable, frame.pop(instruction.argval)))))


@_handles("BUILD_LIST")
def _build_list(frame: Frame, instruction: dis.Instruction) -> None:
    frame.stack.append(new_list(frame.emitter, frame.pop(instruction.argval)))


@_handles("LIST_APPEND LIST_EXTEND")
def _add_to_list(frame: Frame, instruction: dis.Instruction) -> None:
    added, method = frame.stack.pop(), instruction.opname.removeprefix("LIST_").lower()
    frame.emitter.apply(method, frame.stack[-instruction.argval], added)


@_handles("BUILD_SLICE")
def _build_slice(frame: Frame, instruction: dis.Instruction) -> None:
    _push_slice(frame, instruction.argval)


def _push_slice(frame: Frame, count: int) -> None:
    frame.stack.append(Slice.pack([*frame.pop(count), constant(frame.emitter, None)][:3]))


@_handles("BINARY_SUBSCR BINARY_SLICE")
def _get_item(frame: Frame, instruction: dis.Instruction) -> None:
    if instruction.opname.endswith("SLICE"):
        _push_slice(frame, 2)
    _apply(frame, operator.getitem, 2)


@_handles("STORE_SUBSCR STORE_SLICE")
def _set_item(frame: Frame, instruction: dis.Instruction) -> None:
    if instruction.opname.endswith("SLICE"):
        _push_slice(frame, 2)
    value, owner, index = frame.pop(3)
    frame.emitter.apply(operator.setitem, owner, index, value)


@_handles("DELETE_SUBSCR")
def _delete_item(frame: Frame, instruction: dis.Instruction) -> None:
    frame.emitter.apply("pop", *frame.pop(2))


@_handles("UNPACK_SEQUENCE")
def _unpack(frame: Frame, instruction: dis.Instruction) -> None:
    frame.stack += reversed(unpacked(frame.emitter, frame.stack.pop(), instruction.argval))


# Jumps


@_handles("GET_ITER")
def _begin_loop(frame: Frame, instruction: dis.Instruction) -> None:
    frame.stack.append(cursor(frame.emitter, frame.stack.pop()))
    _resize(frame, instruction, 0)


@_handles("FOR_ITER")
def _next_in_loop(frame: Frame, instruction: dis.Instruction) -> None:
    index = -2 if frame.stack[-1] is _NULL else -1  # where the cursor is on the stack

    def enter() -> None:
        frame.stack[index], item = advanced(frame.emitter, frame.stack[index])
        frame.stack.append(item)
        frame.jump_to_next()

    def leave() -> None:
        _resize(frame, instruction, 0, jump=True)
        frame.jump(instruction.argval)

    frame.fork(has_next(frame.emitter, frame.stack[index]), enter, leave)


def _jump(frame: Frame, instruction: dis.Instruction) -> None:
    name, code = instruction.opname, frame.emitter
    if "_IF_" not in name:
        frame.jump(instruction.argval)
    tested = frame.stack.pop()
    kept = [tested] if name.endswith("_OR_POP") else []
    if name.endswith("NONE"):
        tested = code.apply(operator.is_, tested, constant(code, None))

    def jump() -> None:
        frame.stack += kept
        frame.jump(instruction.argval)

    branches = (
        (frame.jump_to_next, jump)
        if "FALSE" in name or "NOT_NONE" in name
        else (jump, frame.jump_to_next)
    )
    frame.fork(code.truth_flag(tested), *branches)


@_handles("RETURN_VALUE")
def _return(frame: Frame, instruction: dis.Instruction) -> None:
    frame.return_value(frame.stack.pop())


@_handles("RAISE_VARARGS LOAD_ASSERTION_ERROR")
def _raise(frame: Frame, instruction: dis.Instruction) -> None:
    frame.emitter.bail()


# Functions


@_handles("KW_NAMES")
def _name_keywords(frame: Frame, instruction: dis.Instruction) -> None:
    frame.keywords = frame.bytecode.co_consts[instruction.arg or 0]


@_handles("CALL CALL_KW")
def _call(frame: Frame, instruction: dis.Instruction) -> None:
    names, frame.keywords = frame.keywords, ()
    if instruction.opname == "CALL_KW":
        names = tuple(map(text_of, frame.stack.pop().items))
    named = dict(zip(names, frame.pop(len(names)), strict=True))
    _call_with(frame, frame.pop(instruction.argval - len(names)), named)


@_handles("CALL_FUNCTION_EX")
def _call_with_star(frame: Frame, instruction: dis.Instruction) -> None:
    if frame.stack[-1] is _NULL:
        frame.stack.pop()
    args = frame.stack.pop()
    if instruction.arg or not isinstance(args.kind, Tuple):
        raise UnsupportedError("* on what is no tuple")
    _call_with(frame, args.items, {})


def _call_with(frame: Frame, args: list[Value], named: dict[str, Value]) -> None:
    first = [each for each in frame.pop(2) if each is not _NULL]
    frame.stack.append(frame.emitter.apply(CALL, *first, *args, **named))


@_handles("MAKE_FUNCTION SET_FUNCTION_ATTRIBUTE")
def _make_function(frame: Frame, instruction: dis.Instruction) -> None:
    made = frame.stack.pop()
    if (instruction.arg or 0) & 3:  # the two lowest bits mark defaults
        raise UnsupportedError("an inner function with defaults")
    _resize(frame, instruction, 0)
    if instruction.opname == "MAKE_FUNCTION":
        cells = tuple(CellType() for _ in made.kind.value.co_freevars)
        function = FunctionType(made.kind.value, frame.function.__globals__, closure=cells)
        made = Value(Fixed(Closure(function, frame)))
    frame.stack.append(made)
