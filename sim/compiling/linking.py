"""Compiles some methods into one library, in which each is a C function of its record."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils, codegen, ir_utils
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from sim.compiling.exact import entry, runtime  # noqa: F401  # entry registers the exact compiler
from sim.compiling.modes import Obstacle
from sim.compiling.reflection import file_of, is_followed, is_ours, reachable
from sim.compiling.with_numba import functions, intrinsics  # noqa: F401  # registers intrinsics
from sim.compiling.with_numba.functions import OBSTACLES, LazyLibrary, OurFunction, emit_call
from sim.compiling.with_numba.record_types import I64, RecordType
from sim.records.record import Record

_EXPECTED_RESULTS = {
    "choose": "an int",
    "make_state": "a tuple of ints",
    "end_episode": "a world's cost as a float",
    "may_see_change": "a bool",
}
_COUNTERS = {"NRT_incref": 1, "NRT_decref": -1}


class _OptimizedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The final library. It is optimised once, as a whole, and exports only the hooks."""

    exports: list[str]

    def _optimize_final_module(self) -> None:
        module = self._final_module
        for each in *module.functions, *module.global_variables:
            is_runtime = each.name.startswith(("llvm.", "NRT_")) and each.name not in _COUNTERS
            if not (each.is_declaration or is_runtime or each.name in self.exports):
                each.linkage = "internal"
        # Loops here run over a few agents or tables, too few to vectorise. A network's rows
        # are vectors already: see row_types.py.
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization, options.slp_vectorization = False, True
        passes = llvm.create_pass_builder(self._codegen._tm, options)
        manager = passes.getModulePassManager()
        manager.add_refprune_pass()
        manager.add_simplify_cfg_pass()
        manager.run(module, passes)


def link(methods: Mapping[str, tuple[type[Record], str]]) -> Any:
    """Return a numba library that exports each method under its symbol, or an Obstacle."""
    functions.forget_stale_code(dict(methods))
    context = cpu_target.target_context
    rtsys.initialize(context)
    entries = LazyLibrary(context.codegen(), "entries")
    module = entries.create_ir_module("entries")
    for symbol, (kind, name) in methods.items():
        OBSTACLES.clear()
        try:
            with warnings.catch_warnings(action="ignore"), _keeping_every_write():
                result = _as_our_function(getattr(kind, name)).compile((RecordType(kind),))
        except Exception:
            if obstacle := OBSTACLES[0] if OBSTACLES else _blame_result(kind):
                return obstacle
            raise
        entries.add_linking_library(result.library)
        hook = ir.Function(module, ir.FunctionType(I64, [cgutils.voidptr_t]), symbol)
        builder = ir.IRBuilder(hook.append_basic_block())
        failed, _ = emit_call(context, builder, result, hook.args)
        builder.ret(builder.zext(failed, I64))
    _count_references_plainly(module)
    entries.add_ir_module(module)
    entries.add_llvm_module(llvm.parse_assembly(runtime.ROUTINES))
    program = _OptimizedLibrary(context.codegen(), "program")
    program.exports = list(methods)
    program.enable_object_caching()
    program._final_module.link_in(entries._get_module_for_linking())
    program.finalize()
    return program


def _as_our_function(method: Any) -> OurFunction:
    """Return the method if it is ours, and else a function of ours that calls it."""
    ours: Any = method if is_ours(file_of(method)) else lambda record: method(record)
    return OurFunction(ours)


def _blame_result(kind: type[Record]) -> Obstacle | None:
    """Blame a user's method, if there is one, because our code cannot take what it returns."""
    theirs = [
        each.__code__
        for each in reachable(kind)
        if isinstance(each, FunctionType) and is_followed(each) and not is_ours(file_of(each))
    ]
    if not theirs:
        return None
    code = next((each for each in theirs if each.co_name in _EXPECTED_RESULTS), theirs[0])
    wanted = _EXPECTED_RESULTS.get(code.co_name, "numbers of one type")
    cause = f"a result of {code.co_name} other than {wanted}"
    return Obstacle(code.co_filename, code.co_firstlineno, cause)


def _count_references_plainly(module: Any) -> None:
    """Replace numba's atomic reference counts, which are slow. A hook uses only one thread."""
    function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
    free = cgutils.get_or_insert_function(module, function_type, "NRT_MemInfo_call_dtor")
    for name, change in _COUNTERS.items():
        function = cgutils.get_or_insert_function(module, function_type, name)
        function.attributes.add("noinline")  # so that numba can still remove needless pairs
        builder, (owner,) = ir.IRBuilder(function.append_basic_block()), function.args
        with builder.if_then(cgutils.is_not_null(builder, owner)):
            address = builder.bitcast(owner, I64.as_pointer())
            count = builder.add(builder.load(address), I64(change))
            builder.store(count, address)
            with builder.if_then(builder.icmp_signed("==", count, I64(0))):
                builder.call(free, [owner])
        builder.ret_void()


@contextmanager
def _keeping_every_write() -> Iterator[None]:
    """Stop numba from removing writes to arrays. The caller must hold numba's compiler lock.

    In a function with a comprehension, numba removes `row[i] = x` as dead code unless it knows that
    `row` is part of an argument. It does not know that for an array that came from a loop or a
    call. So we tell it that every variable may be part of an argument.
    """

    def everything(blocks: Any, *others: Any) -> tuple[dict[str, Any], set[str]]:
        return {}, set(ir_utils.get_name_var_table(blocks))

    usual, ir_utils.find_potential_aliases = ir_utils.find_potential_aliases, everything
    try:
        yield
    finally:
        ir_utils.find_potential_aliases = usual
