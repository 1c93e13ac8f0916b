"""Makes reading a variable that was never set fail, as in Python. numba would read it as 0."""

import dis
from typing import Any

from numba.core import analysis, compiler, ir, ir_utils, untyped_passes
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.extending import register_jitable


@register_jitable
def _require(is_set: bool) -> None:
    if not is_set:
        raise NameError


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckLocals(FunctionPass):  # type: ignore[misc]
    _name = "symbiolab_check_locals"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        entry = function.blocks[min(function.blocks)]
        flags = {
            name: entry.scope.redefine(f"${name}_is_set", entry.loc) for name in _doubtful(function)
        }
        for block in function.blocks.values() if flags else ():
            body = [_set(flag, False, block.loc) for flag in flags.values() if block is entry]
            for each in block.body:
                target = each.target.name if isinstance(each, ir.Assign) else ""
                read = [variable.name for variable in each.list_vars()]
                for name in (name for name in flags if read.count(name) > (name == target)):
                    body += _check(block.scope, flags[name], each.loc)
                body += [each, *([_set(flags[target], True, each.loc)] if target in flags else [])]
            block.body = body
        function._definitions = ir_utils.build_definitions(function.blocks)
        return bool(flags)


class CheckingCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckLocals, untyped_passes.LiteralUnroll)
        passes.finalize()
        return [passes]


def _doubtful(function: Any) -> list[str]:
    """Return the variables that some path reads before it sets them."""
    blocks, code = function.blocks, function.func_id.code
    found = analysis.compute_use_defs(blocks)
    graph = analysis.compute_cfg_from_blocks(blocks)
    live = {label: set(names) for label, names in found.usemap.items()}
    for _ in blocks:  # no path without a repeat is longer
        for label in blocks:
            for following, _ in graph.successors(label):
                live[label] |= live[following] - found.defmap[label]
    # From Python 3.12, a comprehension saves and restores its variable, set or not.
    saved = {
        each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_FAST_AND_CLEAR"
    }
    named = set(code.co_varnames) - saved
    return sorted(name for name in live[min(blocks)] if name.partition(".")[0] in named)


def _set(flag: Any, value: bool, place: Any) -> Any:
    return ir.Assign(ir.Const(value, place), flag, place)


def _check(scope: Any, flag: Any, place: Any) -> list[Any]:
    callee, result = (scope.redefine(name, place) for name in ("$require", "$required"))
    return [
        ir.Assign(ir.Global("_require", _require, place), callee, place),
        ir.Assign(ir.Expr.call(callee, [flag], (), place), result, place),
    ]
