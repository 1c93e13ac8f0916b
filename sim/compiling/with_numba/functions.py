"""Has numba compile a function, and every function of ours that it calls.

numba would optimise each one and make machine code of it, only to inline it afterwards. Here each
stays as LLVM's text until the whole is linked, which takes a third of the time. Nothing global is
changed: each function is compiled as a copy, with its own table of global names.
"""

import inspect
import re
from types import CellType, FunctionType, ModuleType
from typing import Any, NoReturn

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core import codegen, compiler, errors
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_constant
from numba.core.registry import cpu_target
from numba.core.typing.templates import fold_arguments

from sim.compiling.introspection.constants import Constants
from sim.compiling.introspection.owners import file_of, is_followed, is_ours
from sim.compiling.introspection.references import cell_value, names_in
from sim.compiling.modes import Obstacle, checks_everything

INTRINSICS: dict[object, Any] = {}  # what to call in place of each primitive
OBSTACLES: list[Obstacle] = []  # numba passes on the text of an error, and not the error itself


def obstruct(obstacle: Obstacle) -> NoReturn:
    OBSTACLES.append(obstacle)
    raise errors.TypingError(obstacle.cause)


class LazyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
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
            if isinstance(library, LazyLibrary):
                whole.link_in(library._final_module, preserve=True)
                libraries += [
                    each
                    for each in dict.fromkeys(library._linking_libraries)
                    if each not in libraries
                ]
        for library in libraries:
            if not isinstance(library, LazyLibrary):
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


class OurFunction(types.Callable):  # type: ignore[misc]
    """The type of a function, or of a method together with its record."""

    def __init__(self, function: FunctionType, owner: Any = None) -> None:
        self.function, self.owner = function, owner
        self.version = len(_changes)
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
                lambda index, parameter, kind: generalized(kind),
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
            _results[key] = result = _compile(self.function, args)
        except BaseException:
            del _results[key]
            raise
        cpu_target.target_context.insert_user_function(key, result.fndesc, [result.library])
        return result


_results: dict[object, Any] = {}
_built_in: list[Constants] = []  # into those results
_changes: list[str] = []


def notice_changes(code: object) -> None:
    """Compile everything anew if a constant of a user's has changed, as callers have it inlined."""
    if changed := [name for each in _built_in if (name := each.changed())]:
        _changes.append(changed[0])
        _built_in.clear()
    _built_in.append(Constants(code))


@register_default(OurFunction)
class _FunctionModel(models.OpaqueModel):  # type: ignore[misc]
    """A method's value is the address of its record."""


@lower_constant(OurFunction)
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
    if getattr(function, "is_for_python", False):
        return INTRINSICS["for python"]
    return (OurFunction if is_ours(file_of(function)) else INTRINSICS["users"])(function, owner)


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


def generalized(kind: Any) -> Any:
    """Compile once for all numbers, but once for each name, which then costs nothing to find."""
    return kind if isinstance(kind, types.StringLiteral) else types.unliteral(kind)


def _compile(function: FunctionType, args: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    flags.nrt = flags.forceinline = flags.no_compile = True
    flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.boundscheck, flags.error_model = checks_everything(), "numpy"
    target = cpu_target.target_context
    library = LazyLibrary(target.codegen(), function.__qualname__)
    return compiler.compile_extra(
        cpu_target.typing_context, target, _copy(function), args, None, flags, {}, library
    )


def _copy(function: FunctionType) -> FunctionType:
    code, names = function.__code__, names_in(function.__code__)
    found = function.__globals__
    scope = {name: _resolved(found[name], names) for name in names if name in found}
    scope |= {"__name__": function.__module__ or "__main__"}
    cells = (CellType(_resolved(cell_value(cell), names)) for cell in function.__closure__ or ())
    twin = FunctionType(code, scope, function.__name__, function.__defaults__, tuple(cells))
    twin.__kwdefaults__, twin.__qualname__ = function.__kwdefaults__, function.__qualname__
    return twin


def _resolved(value: Any, names: list[str]) -> Any:
    if isinstance(value, FunctionType) and is_followed(value):
        return _Callee(INTRINSICS.get(value) or callee(value))
    if not (file_of(value) and is_ours(file_of(value))):
        return value
    module = ModuleType(value.__name__)
    for name in names:
        if hasattr(value, name):
            rest = [each for each in names if each != name]
            setattr(module, name, _resolved(getattr(value, name), rest))
    return module
