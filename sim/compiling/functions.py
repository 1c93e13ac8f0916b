"""Has numba compile a function, and every function of ours or of a user's that it calls.

numba would optimise each one and make machine code of it, only to inline it afterwards. Here each
stays as LLVM's text until the whole is linked, which takes a third of the time. Nothing global is
changed: each function is compiled as a copy, with its own table of global names.
"""

import inspect
import operator
import re
from types import CellType, FunctionType, ModuleType
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core import codegen, compiler, errors
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_constant
from numba.core.ir import SetAttr, SetItem, StaticSetItem
from numba.core.registry import cpu_target
from numba.core.typing.templates import fold_arguments

from sim.compiling.sources import (
    Obstacle,
    behaviour_hash,
    cell_value,
    file_of,
    is_ours,
    is_users,
    names_in,
    reachable,
)
from sim.compiling.switches import checks_everything
from sim.compiling.unset_locals import CheckingCompiler

INTRINSICS: dict[object, object] = {}  # what to call in place of each primitive
_PLACE = re.compile(r"«(.*?):(\d+)»")


def obstacle_in(error: Exception) -> Obstacle | None:
    """Return the innermost line of a user's that an error of numba's is about, if any."""
    place = _PLACE.search(str(error))
    text = re.sub(r"\x1b\[\d+m", "", _PLACE.sub("", str(error)))
    lines = (line.strip() for line in text.splitlines())
    cause = next((each for each in lines if each and not each.startswith("Failed in")), "")
    return place and Obstacle(place[1], int(place[2]), cause[:200])


class Part(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One function's code, which is neither optimised nor linked until it is needed."""

    def add_ir_module(self, module: Any) -> None:
        _forbid_partial_unrolling(module)
        super().add_ir_module(module)

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        libraries: list[Any] = [self]
        whole = llvm.parse_assembly(str(self._codegen._create_empty_module(self.name)))
        for library in libraries:
            if isinstance(library, Part):
                whole.link_in(library._final_module, preserve=True)
                libraries += [
                    each
                    for each in dict.fromkeys(library._linking_libraries)
                    if each not in libraries
                ]
        for library in libraries:
            if not isinstance(library, Part):
                whole.link_in(library._get_module_for_linking(), preserve=True)
        for function in whole.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "weak_odr"
        return whole


def _forbid_partial_unrolling(module: Any) -> None:
    """Mark each jump back. Loops here run over a few agents or tables, so unrolling one whose
    length is not known ahead only adds code and branches."""
    option = module.add_metadata(["llvm.loop.unroll.runtime.disable"])

    def place(block: Any) -> int:
        found = re.match(r"B(\d+)", block.name)  # numba names a block after its bytecode
        return int(found[1]) if found else -1

    for block in (block for function in module.functions for block in function.blocks):
        targets = [each for each in block.terminator.operands if isinstance(each, ir.Block)]
        if any(0 <= place(target) <= place(block) or place(block) < 0 for target in targets):
            loop = ir.MDValue(module, [], str(len(module.metadata)))
            loop.operands = loop, option
            block.terminator.set_metadata("llvm.loop", loop)


class Compiled(types.Callable):  # type: ignore[misc]
    """The type of a function, or of a method together with its record."""

    def __init__(self, function: FunctionType, owner: Any = None) -> None:
        self.function, self.owner = function, owner
        self.checked = not is_ours(file_of(function))
        self.version = len(_changes), behaviour_hash(function) if self.checked else ""
        super().__init__(f"{function.__qualname__}({owner or ''})")

    @property
    def key(self) -> object:
        return self.function, self.version, self.owner

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        form = _signature(self.function)
        first = (self.owner,) if self.owner else ()
        try:
            given = fold_arguments(
                form,
                (*first, *args),
                dict(kws),
                lambda index, parameter, kind: _general(kind),
                lambda index, parameter, default: types.Omitted(default),
                lambda index, parameter, kinds: types.StarArgTuple(kinds),
            )
        except TypeError as error:
            raise errors.TypingError(f"{self.function.__name__}: {error}") from None
        found = self.compile(tuple(given)).signature.replace(pysig=form)
        return found.as_method() if first else found

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> object:
        return self.function, self.version, signature.as_function().args

    def compile(self, args: tuple[Any, ...]) -> Any:
        key = self.function, self.version, args
        if key in _results:
            if _results[key] is None:
                raise errors.TypingError(f"{self.function.__name__} calls itself")
            return _results[key]
        _results[key] = None
        try:
            _results[key] = result = _compile(self.function, args, checked=self.checked)
        except BaseException as error:
            del _results[key]
            if self.checked and isinstance(error, Exception):
                raise self._located(error) from None
            raise
        cpu_target.target_context.insert_user_function(key, result.fndesc, [result.library])
        return result

    def _located(self, error: Exception) -> Exception:
        """Mark the line in the message, which numba passes on where it drops the error itself."""
        code, place = self.function.__code__, getattr(error, "loc", None)
        line = place.line if place and place.filename == code.co_filename else None
        named = re.search(rf'{re.escape(code.co_filename)}(?:", line | \()(\d+)', str(error))
        line = line or (named[1] if named else code.co_firstlineno)
        return errors.TypingError(f"{error}«{code.co_filename}:{line}»")  # type: ignore[no-any-return]


_results: dict[object, Any] = {}
_hashes: dict[FunctionType, str] = {}
_changes: list[FunctionType] = []


def notice_changes(code: object) -> None:
    """Compile everything anew if a constant of a user's has changed, as callers have it inlined."""
    for each in reachable(code):
        if isinstance(each, FunctionType) and is_users(file_of(each)):
            now = behaviour_hash(each)
            if _hashes.get(each, now) != now:
                _changes.append(each)
            _hashes[each] = now


@register_default(Compiled)
class _CompiledModel(models.OpaqueModel):  # type: ignore[misc]
    """A method's value is the address of its record."""


@lower_constant(Compiled)
def _constant_function(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return context.get_dummy_value()


class _Callee:
    """What numba finds under a function's global name."""

    def __init__(self, kind: Any) -> None:
        self._numba_type_ = kind


def callee(function: FunctionType, owner: Any = None) -> Any:
    """Return the type of a function, or of a method on a record of type `owner`."""
    if getattr(function, "is_refusal", False):
        return INTRINSICS["refusal"]
    return Compiled(function, owner)


def _signature(function: FunctionType) -> inspect.Signature:
    """Return it without keyword-only parameters, which numba binds wrongly if they are omitted."""
    form = inspect.signature(function, follow_wrapped=False)
    return form.replace(
        parameters=[
            each.replace(kind=each.POSITIONAL_OR_KEYWORD)
            if each.kind == each.KEYWORD_ONLY
            else each
            for each in form.parameters.values()
        ]
    )


def _general(kind: Any) -> Any:
    """Compile once for all numbers, but once for each name, which then costs nothing to find."""
    return kind if isinstance(kind, types.StringLiteral) else types.unliteral(kind)


def _compile(function: FunctionType, args: tuple[Any, ...], *, checked: bool) -> Any:
    flags = compiler.Flags()
    flags.nrt = flags.forceinline = flags.no_compile = True
    flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.boundscheck = checked or checks_everything()
    flags.error_model = "python" if checked else "numpy"
    target = cpu_target.target_context
    library = Part(target.codegen(), function.__qualname__)
    result = compiler.compile_extra(
        *(cpu_target.typing_context, target, _copy(function), args, None, flags, {}, library),
        pipeline_class=CheckingCompiler if checked else compiler.Compiler,
    )
    kinds = result.type_annotation.typemap
    for block in result.type_annotation.blocks.values() if checked else ():
        for write in block.find_insts((SetItem, StaticSetItem)):
            check_cast(kinds[write.target.name], kinds[write.value.name], write.loc)
        for write in block.find_insts(SetAttr):
            held = cpu_target.typing_context.resolve_getattr(kinds[write.target.name], write.attr)
            if isinstance(held, types.Integer) and isinstance(kinds[write.value.name], types.Float):
                cause = f"a float goes into {write.attr}: start it at 0.0, or use int()"
                raise errors.TypingError(cause, write.loc)
        for each in (*block.find_exprs("binop"), *block.find_exprs("inplace_binop")):
            if each.fn in (operator.pow, operator.ipow):
                _check_power(kinds[each.lhs.name], kinds[each.rhs.name], each.loc)
    return result


def _check_power(base: Any, power: Any, place: Any) -> None:
    """Leave a whole number's power to Python if it may be negative, as numba would give 0."""
    whole = isinstance(base, types.Integer) and isinstance(power, types.Integer)
    if whole and getattr(power, "literal_value", -1) < 0:
        raise errors.TypingError("a power of a whole number: write 2.0 ** n, or 1 << n", place)


def check_cast(array: Any, given: Any, place: Any = None) -> None:
    """Leave it to Python to tell whether a float that goes into whole numbers has a fraction."""
    if isinstance(array, types.Array) and isinstance(array.dtype, types.Integer):
        parts = given.types if isinstance(given, types.BaseTuple) else [given]
        if any(isinstance(getattr(each, "dtype", each), types.Float) for each in parts):
            raise errors.TypingError(
                "a float goes into an array of whole numbers: start it at 0.0, or use int()", place
            )


def _copy(function: FunctionType) -> FunctionType:
    code, names = function.__code__, names_in(function.__code__)
    # Printing is left to Python, as a step that fails is run again and would print twice.
    found = {"print": object()} | function.__globals__
    scope = {name: _resolved(found[name], names) for name in names if name in found}
    scope |= {"__name__": function.__module__ or "__main__"}
    cells = (CellType(_resolved(cell_value(cell), names)) for cell in function.__closure__ or ())
    twin = FunctionType(code, scope, function.__name__, function.__defaults__, tuple(cells))
    twin.__kwdefaults__, twin.__qualname__ = function.__kwdefaults__, function.__qualname__
    return twin


def _resolved(value: Any, names: list[str]) -> Any:
    file = file_of(value)
    if not file or not (is_ours(file) or is_users(file) or _is_our_front(value)):
        return value
    if isinstance(value, FunctionType):
        return _Callee(INTRINSICS.get(value) or callee(value))
    module = ModuleType(value.__name__)
    for name in names:
        if hasattr(value, name):
            rest = [each for each in names if each != name]
            setattr(module, name, _resolved(getattr(value, name), rest))
    return module


def _is_our_front(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__ == "symbiolab"
