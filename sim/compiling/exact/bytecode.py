"""Turns each of Python's bytecode instructions into operations that have rules.

Using bytecode, and not source, keeps Python's order of evaluation, and works for code that was
typed at a prompt. `except` clauses are never compiled, because anything that would raise bails out
first.
"""

import builtins
import dis
import operator
from collections import ChainMap
from types import CellType, FunctionType
from typing import Any

from sim.compiling.exact.emitter import CALL, OPERATORS, Emitter, rule
from sim.compiling.exact.frames import CallFrame, Closure, accesses
from sim.compiling.exact.kinds import UNSET, Fixed, Lazy, Slice, Tuple, UnsupportedError, Value
from sim.compiling.exact.rules.sequences import advanced, cursor, has_next, new_list, unpacked
from sim.compiling.exact.rules.values import bound_arguments, constant, text_of

_NULL = Value(Fixed(object()))  # Python pushes this beside a function that is not a method


@rule("inline", Fixed, keywords=None)
def _inline(code: Emitter, callee: Value, /, *args: Value, **named: Value) -> Value:
    target = callee.kind.value
    function, outer = target if isinstance(target, Closure) else (target, None)
    given = bound_arguments(code, function, args, named, follow_wrapped=False)
    # A comprehension's argument is named ".0", which a signature cannot show.
    names = [name if name in function.__code__.co_varnames else ".0" for name in given]
    variables = dict(zip(names, given.values(), strict=True))
    return CallFrame(code, function, outer).run(variables, _execute)


def _execute(frame: CallFrame, instruction: dis.Instruction) -> None:
    """Emit one instruction. The manual of Python's module `dis` describes each of them."""
    code, stack = frame.emitter, frame.stack
    name, argument = instruction.opname, instruction.argval
    match name:
        # The stack
        case "RESUME" | "NOP" | "NOT_TAKEN" | "EXTENDED_ARG" | "PRECALL":
            pass
        case "POP_TOP" | "POP_ITER" | "END_FOR" | "PUSH_NULL" | "LOAD_CLOSURE":
            _resize(frame, instruction, 0)
        case "COPY":
            stack.append(_require_reusable(stack[-argument]))
        case "SWAP":
            stack[-1], stack[-argument] = stack[-argument], stack[-1]

        # Constants and names
        case "LOAD_CONST" | "LOAD_SMALL_INT":
            stack.append(constant(code, argument))
        case "LOAD_COMMON_CONSTANT":
            stack.append(constant(code, vars(dis)["_common_constants"][instruction.arg]))
        case _ if "_FAST" in name:
            _use_variables(frame, instruction)
        case "MAKE_CELL" | "COPY_FREE_VARS":
            pass  # variables that inner functions share are kept with all the others
        case "LOAD_DEREF":
            stack.append(_read_cell(frame, argument))
        case "STORE_DEREF":
            if argument in frame.bytecode.co_freevars:
                raise UnsupportedError("nonlocal")
            frame.variables[argument] = stack.pop()
        case "LOAD_GLOBAL":
            names = ChainMap(frame.function.__globals__, vars(builtins))
            if argument not in names:
                raise UnsupportedError(f"{argument}, which is not defined")
            _resize(frame, instruction, 1)
            stack.append(constant(code, names[argument]))
        case "LOAD_ATTR" | "LOAD_METHOD":
            stack.append(code.apply("get attribute", stack.pop(), constant(code, argument)))
            _resize(frame, instruction, 0)
        case "STORE_ATTR":
            value, owner = frame.pop(2)
            code.apply("set attribute", owner, constant(code, argument), value)

        # Operators
        case "BINARY_OP":
            _apply(frame, _operator(instruction.argrepr), 2)
        case "COMPARE_OP":
            _apply(frame, _operator(argument), 2)
            if instruction.argrepr.startswith("bool"):
                _apply(frame, bool, 1)
        case _ if name.startswith("UNARY_") or name == "CALL_INTRINSIC_1":
            _apply(frame, _operator(instruction.argrepr or name), 1)
        case "TO_BOOL":
            _apply(frame, bool, 1)
        case "IS_OP" | "CONTAINS_OP":
            _apply(frame, operator.is_ if name == "IS_OP" else "in", 2)
            if instruction.arg:
                _apply(frame, operator.not_, 1)

        # Sequences
        case "BUILD_TUPLE":
            stack.append(Tuple.pack(list(map(_require_reusable, frame.pop(argument)))))
        case "BUILD_LIST":
            stack.append(new_list(code, frame.pop(argument)))
        case "LIST_APPEND" | "LIST_EXTEND":
            added = stack.pop()
            code.apply(name.removeprefix("LIST_").lower(), stack[-argument], added)
        case "BUILD_SLICE":
            stack.append(_pop_slice(frame, argument))
        case "BINARY_SUBSCR" | "BINARY_SLICE":
            index = _pop_slice(frame, 2) if name == "BINARY_SLICE" else stack.pop()
            stack.append(code.apply(operator.getitem, stack.pop(), index))
        case "STORE_SUBSCR" | "STORE_SLICE":
            index = _pop_slice(frame, 2) if name == "STORE_SLICE" else stack.pop()
            value, owner = frame.pop(2)
            code.apply(operator.setitem, owner, index, value)
        case "DELETE_SUBSCR":
            code.apply("pop", *frame.pop(2))
        case "UNPACK_SEQUENCE":
            stack.extend(reversed(unpacked(code, stack.pop(), argument)))

        # Jumps
        case "GET_ITER":
            stack.append(cursor(code, stack.pop()))
            _resize(frame, instruction, 0)
        case "FOR_ITER":
            _next_in_loop(frame, instruction)
        case _ if "JUMP_" in name:
            _jump(frame, instruction)
        case "RETURN_VALUE":
            frame.return_value(stack.pop())
        case "RETURN_CONST":
            frame.return_value(constant(code, argument))
        case "RAISE_VARARGS" | "LOAD_ASSERTION_ERROR":
            code.bail()

        # Functions
        case "KW_NAMES":
            frame.keywords = frame.bytecode.co_consts[instruction.arg or 0]
        case "CALL":
            keywords, frame.keywords = frame.keywords, ()
            _call(frame, frame.pop(argument), keywords)
        case "CALL_KW":
            keywords = tuple(map(text_of, stack.pop().items))
            _call(frame, frame.pop(argument), keywords)
        case "CALL_FUNCTION_EX":
            if stack[-1] is _NULL:
                stack.pop()
            if instruction.arg or not isinstance(stack[-1].kind, Tuple):
                raise UnsupportedError("* on what is no tuple")
            _call(frame, stack.pop().items, ())
        case "MAKE_FUNCTION" | "SET_FUNCTION_ATTRIBUTE":
            _make_function(frame, instruction)
        case _:
            raise UnsupportedError(f"Python's {name.lower().replace('_', ' ')}")


def _operator(sign: str) -> Any:
    """Return the function for an operator such as `+`, or for its in-place form such as `+=`."""
    if sign in OPERATORS:
        return getattr(operator, f"__{OPERATORS[sign][0]}__")
    if sign.endswith("="):
        return getattr(operator, f"__i{OPERATORS[sign[:-1]][0]}__")
    raise UnsupportedError(sign.lower().replace("_", " "))


def _apply(frame: CallFrame, operation: Any, count: int) -> None:
    """Replace the top `count` values on the stack with the result of an operation on them."""
    frame.stack.append(frame.emitter.apply(operation, *frame.pop(count)))


def _resize(frame: CallFrame, instruction: dis.Instruction, done: int, jump: bool = False) -> None:
    """Pop or pad the stack to the height that it has in this version of Python.

    `done` is how many values the handler itself adds to the stack.
    """
    change = dis.stack_effect(instruction.opcode, instruction.arg, jump=jump) - done
    frame.pop(max(-change, 0))
    frame.stack += [_NULL] * change


def _require_reusable(value: Value) -> Value:
    """Return the value, unless it is an iterator, which a second loop would find used up."""
    if isinstance(value.kind.unwrapped, Lazy):
        raise UnsupportedError("zip, enumerate or reversed away from the loop over it")
    return value


def _use_variables(frame: CallFrame, instruction: dis.Instruction) -> None:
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


def _read(frame: CallFrame, name: str) -> Value:
    value = frame.emitter.unwrap(frame.variables.get(name, Value(UNSET)), UNSET)
    return _require_reusable(value) if frame.is_users else value


def _read_cell(frame: CallFrame, name: str) -> Value:
    """Return a variable that an inner function shares with a function around it."""
    while name in frame.bytecode.co_freevars and frame.outer:
        frame = frame.outer
    if name in frame.bytecode.co_freevars:
        cells = dict(zip(frame.bytecode.co_freevars, frame.function.__closure__ or (), strict=True))
        return constant(frame.emitter, cells[name].cell_contents)
    if frame not in frame.emitter.frames:
        raise UnsupportedError("an inner function that outlives the one around it")
    return _read(frame, name)


def _pop_slice(frame: CallFrame, count: int) -> Value:
    return Slice.pack([*frame.pop(count), constant(frame.emitter, None)][:3])


def _next_in_loop(frame: CallFrame, instruction: dis.Instruction) -> None:
    index = -2 if frame.stack[-1] is _NULL else -1  # where the cursor is on the stack

    def enter() -> None:
        frame.stack[index], item = advanced(frame.emitter, frame.stack[index])
        frame.stack.append(item)
        frame.jump_to_next()

    def leave() -> None:
        _resize(frame, instruction, 0, jump=True)
        frame.jump(instruction.argval)

    frame.fork(has_next(frame.emitter, frame.stack[index]), enter, leave)


def _jump(frame: CallFrame, instruction: dis.Instruction) -> None:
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

    if "FALSE" in name or "NOT_NONE" in name:
        frame.fork(code.truth_flag(tested), frame.jump_to_next, jump)
    else:
        frame.fork(code.truth_flag(tested), jump, frame.jump_to_next)


def _call(frame: CallFrame, args: list[Value], keywords: tuple[str, ...]) -> None:
    """Call the function that is on top of the stack. `keywords` names the last of the `args`."""
    count = len(args) - len(keywords)
    named = dict(zip(keywords, args[count:], strict=True))
    callee = [each for each in frame.pop(2) if each is not _NULL]  # with `self`, for a method
    frame.stack.append(frame.emitter.apply(CALL, *callee, *args[:count], **named))


def _make_function(frame: CallFrame, instruction: dis.Instruction) -> None:
    made = frame.stack.pop()
    if (instruction.arg or 0) & 3:  # the two lowest bits mark defaults
        raise UnsupportedError("an inner function with defaults")
    _resize(frame, instruction, 0)
    if instruction.opname == "MAKE_FUNCTION":
        cells = tuple(CellType() for _ in made.kind.value.co_freevars)
        function = FunctionType(made.kind.value, frame.function.__globals__, closure=cells)
        made = Value(Fixed(Closure(function, frame)))
    frame.stack.append(made)
