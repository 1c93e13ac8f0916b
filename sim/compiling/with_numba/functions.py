"""Has numba compile a function of ours, and every function that it calls.

Normally numba optimises each function and makes machine code for it, and then inlines it. Here each
function stays as LLVM code until all are linked, which takes a third of the time. Each is compiled
as a copy with its own globals, so that no module is changed.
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

from sim.compiling.modes import Obstacle, checks_all_bounds
from sim.compiling.reflection import Constants, cell_value, file_of, is_followed, is_ours, names_in

INTRINSICS: dict[object, Any] = {}  # numba's type for each function in sim.compiling.primitives
USERS_FUNCTION = object()  # under this key, the exact compiler adds its type for users' functions
OBSTACLES: list[Obstacle] = []  # kept here, because numba passes on only an error's text


def obstruct(obstacle: Obstacle) -> NoReturn:
    """Stop compiling, because a line of users' code cannot be compiled."""
    OBSTACLES.append(obstacle)
    raise errors.TypingError(obstacle.cause)


class LazyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Holds one function's LLVM code, and puts off optimising and linking it."""

    def add_ir_module(self, module: Any) -> None:
        _forbid_partial_unrolling(module)
        super().add_ir_module(module)

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Return one module with this function and all that it calls."""
        libraries: list[Any] = [self]
        linked = llvm.parse_assembly(str(self._codegen._create_empty_module(self.name)))
        for library in libraries:
            if isinstance(library, LazyLibrary):
                linked.link_in(library._final_module, preserve=True)
                called = dict.fromkeys(library._linking_libraries)
                libraries += [each for each in called if each not in libraries]
        for library in libraries:
            if not isinstance(library, LazyLibrary):
                linked.link_in(library._get_module_for_linking(), preserve=True)
        for function in linked.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "weak_odr"
        return linked


def _forbid_partial_unrolling(module: Any) -> None:
    """Tell LLVM not to unroll a loop of unknown length, by marking each backward jump.

    Our loops run over a few agents or tables, so unrolling would only add code and branches.
    """
    option = module.add_metadata(["llvm.loop.unroll.runtime.disable"])

    def offset(block: Any) -> int:
        found = re.match(r"B(\d+)", block.name)  # numba names a block after its bytecode offset
        return int(found[1]) if found else -1

    for block in (block for function in module.functions for block in function.blocks):
        targets = [each for each in block.terminator.operands if isinstance(each, ir.Block)]
        if any(0 <= offset(target) <= offset(block) or offset(block) < 0 for target in targets):
            loop = ir.MDValue(module, [], str(len(module.metadata)))
            loop.operands = loop, option
            block.terminator.set_metadata("llvm.loop", loop)


class CallableType(types.Callable):  # type: ignore[misc]
    """The base of our types for functions. At run time, a method is its record's address."""

    def __init_subclass__(cls) -> None:
        register_default(cls)(models.OpaqueModel)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True


lower_constant(CallableType)(lambda context, *_: context.get_dummy_value())


class OurFunction(CallableType):
    """numba's type for a function of ours, or for a method of a record whose type is `owner`."""

    def __init__(self, function: FunctionType, owner: Any = None) -> None:
        self.function, self.owner = function, owner
        self.version = len(_changes)
        super().__init__(f"{function.__qualname__}({owner or ''})")

    @property
    def key(self) -> object:
        return self.function, self.version, self.owner

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        signature = _signature(self.function)
        first = (self.owner,) if self.owner else ()
        try:
            given = fold_arguments(
                signature,
                (*first, *args),
                dict(kws),
                lambda index, parameter, kind: generalized(kind),
                lambda index, parameter, default: types.Omitted(default),
                lambda index, parameter, kinds: types.StarArgTuple(kinds),
            )
        except TypeError as error:
            raise errors.TypingError(f"{self.function.__name__}: {error}") from None
        found = self.compile(tuple(given)).signature.replace(pysig=signature)
        return found.as_method() if first else found

    def get_impl_key(self, signature: Any) -> object:
        return self.function, self.version, signature.as_function().args

    def compile(self, args: tuple[Any, ...]) -> Any:
        """Return numba's result of compiling the function for arguments of these types."""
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


_results: dict[object, Any] = {}  # None while the function is being compiled
_snapshots: list[Constants] = []  # the constants that are built into those results
_changes: list[str] = []  # the names of the constants that have changed


def forget_stale_code(code: object) -> None:
    """Start compiling afresh if a user's constant has changed, since old results contain it."""
    if changed := [name for each in _snapshots if (name := each.changed())]:
        _changes.append(changed[0])
        _snapshots.clear()
    _snapshots.append(Constants(code))


def emit_call(context: Any, builder: Any, result: Any, values: Any) -> tuple[Any, Any]:
    """Call a function that numba has compiled. Return a flag for failure, and the result."""
    described = result.fndesc
    function = context.declare_function(builder.module, described)
    status, returned = context.call_conv.call_function(
        builder, function, described.restype, described.argtypes, values
    )
    return status.is_error, returned


class _Global:
    """Stands for a function among a copy's globals, and tells numba the function's type."""

    def __init__(self, kind: Any) -> None:
        self._numba_type_ = kind


def function_type(function: FunctionType, owner: Any = None) -> Any:
    """Return numba's type for a function, or for a method of a record of type `owner`."""
    if intrinsic := INTRINSICS.get(getattr(function, "compiled_as", function)):
        return intrinsic
    type_class = OurFunction if is_ours(file_of(function)) else INTRINSICS[USERS_FUNCTION]
    return type_class(function, owner)


def _signature(function: FunctionType) -> inspect.Signature:
    """Return a signature with no keyword-only parameters, whose defaults numba gets wrong."""
    signature = inspect.signature(function, follow_wrapped=False)
    parameters = [
        each.replace(kind=each.POSITIONAL_OR_KEYWORD) if each.kind == each.KEYWORD_ONLY else each
        for each in signature.parameters.values()
    ]
    return signature.replace(parameters=parameters)


def generalized(kind: Any) -> Any:
    """Forget a constant number's value, but keep a string's, so that names are found at once."""
    return kind if isinstance(kind, types.StringLiteral) else types.unliteral(kind)


def _compile(function: FunctionType, args: tuple[Any, ...]) -> Any:
    """Have numba make LLVM code for a function, but no machine code and no wrappers."""
    flags = compiler.Flags()
    flags.nrt = flags.forceinline = flags.no_compile = True
    flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.boundscheck, flags.error_model = checks_all_bounds(), "numpy"
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = LazyLibrary(target.codegen(), function.__qualname__)
    copy = _with_own_globals(function)
    return compiler.compile_extra(typing, target, copy, args, None, flags, {}, library)


def _with_own_globals(function: FunctionType) -> FunctionType:
    code, names = function.__code__, names_in(function.__code__)
    found = function.__globals__
    scope = {name: _resolved(found[name], names) for name in names if name in found}
    scope |= {"__name__": function.__module__ or "__main__"}
    cells = (CellType(_resolved(cell_value(cell), names)) for cell in function.__closure__ or ())
    copy = FunctionType(code, scope, function.__name__, function.__defaults__, tuple(cells))
    copy.__kwdefaults__, copy.__qualname__ = function.__kwdefaults__, function.__qualname__
    return copy


def _resolved(value: Any, names: list[str]) -> Any:
    """Return what numba should see in place of a global. A module of ours is copied too."""
    if isinstance(value, FunctionType) and is_followed(value):
        return _Global(function_type(value))
    if not (file_of(value) and is_ours(file_of(value))):
        return value
    module = ModuleType(value.__name__)
    for name in names:
        if hasattr(value, name):
            rest = [each for each in names if each != name]
            setattr(module, name, _resolved(getattr(value, name), rest))
    return module
