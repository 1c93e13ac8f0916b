"""Makes one piece of machine code from some methods, each callable from C on its record."""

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

from sim.compiling.exact import entry, runtime  # noqa: F401  # the first registers users' functions
from sim.compiling.introspection.owners import file_of, is_followed, is_ours
from sim.compiling.introspection.references import reachable
from sim.compiling.modes import Obstacle
from sim.compiling.with_numba import intrinsics  # noqa: F401  # it registers every intrinsic
from sim.compiling.with_numba.functions import OBSTACLES, LazyLibrary, OurFunction, notice_changes
from sim.compiling.with_numba.record_types import I64, RecordType
from sim.records.record import Record

HookMethod = tuple[type[Record], str]
_RESULTS = {
    "choose": "an int",
    "make_state": "a tuple of ints",
    "end_episode": "a world's cost as a float",
    "may_see_change": "a bool",
}
_COUNTERS = {"NRT_incref": 1, "NRT_decref": -1}


class _Program(codegen.JITCodeLibrary):  # type: ignore[misc]
    exports: list[str]

    def _optimize_final_module(self) -> None:
        module = self._final_module
        for each in *module.functions, *module.global_variables:
            kept = each.name in self.exports or each.name.startswith(("llvm.", "NRT_"))
            kept &= each.name not in _COUNTERS
            if not (each.is_declaration or kept):
                each.linkage = "internal"
        # Loops here run over a few agents or tables, too few to vectorise.
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization, options.slp_vectorization = False, True
        passes = llvm.create_pass_builder(self._codegen._tm, options)
        manager = passes.getModulePassManager()
        manager.add_refprune_pass()
        manager.add_simplify_cfg_pass()
        manager.run(module, passes)


def link(methods: Mapping[str, HookMethod]) -> Any:
    """Return a numba library that exports each method under its symbol, or an Obstacle."""
    notice_changes(dict(methods))
    context = cpu_target.target_context
    rtsys.initialize(context)
    entries = LazyLibrary(context.codegen(), "entries")
    module = entries.create_ir_module("entries")
    for symbol, (kind, name) in methods.items():
        OBSTACLES.clear()
        try:
            with warnings.catch_warnings(action="ignore"), _keeping_every_write():
                result = OurFunction(_of_ours(getattr(kind, name))).compile((RecordType(kind),))
        except Exception:
            if obstacle := OBSTACLES[0] if OBSTACLES else _odd_result(kind):
                return obstacle
            raise
        entries.add_linking_library(result.library)
        hook = ir.Function(module, ir.FunctionType(I64, [cgutils.voidptr_t]), symbol)
        builder, found = ir.IRBuilder(hook.append_basic_block()), result.fndesc
        status, _ = context.call_conv.call_function(
            builder,
            context.declare_function(module, found),
            found.restype,
            found.argtypes,
            hook.args,
        )
        builder.ret(builder.zext(status.is_error, I64))
    _count_references_plainly(module)
    entries.add_ir_module(module)
    entries.add_llvm_module(llvm.parse_assembly(runtime.ROUTINES))
    program = _Program(context.codegen(), "program")
    program.exports = list(methods)
    program.enable_object_caching()
    program._final_module.link_in(entries._get_module_for_linking())
    program.finalize()
    return program


def _of_ours(method: Any) -> Any:
    """Return a function that numba can compile, which is the method itself if it is ours."""
    return method if is_ours(file_of(method)) else lambda record: method(record)


def _odd_result(kind: type[Record]) -> Obstacle | None:
    """Blame a user's method, if there is one, when our own code cannot take what it returns."""
    theirs = [
        each.__code__
        for each in reachable(kind)
        if isinstance(each, FunctionType) and is_followed(each) and not is_ours(file_of(each))
    ]
    for code in sorted(theirs, key=lambda code: code.co_name not in _RESULTS)[:1]:
        wanted = _RESULTS.get(code.co_name, "numbers of one type")
        return Obstacle(
            code.co_filename, code.co_firstlineno, f"a result of {code.co_name} other than {wanted}"
        )
    return None


def _count_references_plainly(module: Any) -> None:
    """Stand in for numba's atomic counts, which are slow. A hook's lists never leave its thread."""
    form = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
    free = cgutils.get_or_insert_function(module, form, "NRT_MemInfo_call_dtor")
    for name, change in _COUNTERS.items():
        function = cgutils.get_or_insert_function(module, form, name)
        function.attributes.add("noinline")  # so that needless pairs are still found and pruned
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
    """Have numba take every variable for a part of the arguments, while we hold its lock.

    After inlining a comprehension it drops `part[i] = x` as dead code, unless it can trace `part`
    to an argument. It cannot trace what a loop or a call gave, and so would lose such writes.
    """

    def everything(blocks: Any, *others: Any) -> tuple[dict[str, Any], set[str]]:
        return {}, set(ir_utils.get_name_var_table(blocks))

    usual, ir_utils.find_potential_aliases = ir_utils.find_potential_aliases, everything
    try:
        yield
    finally:
        ir_utils.find_potential_aliases = usual
