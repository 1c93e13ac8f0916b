"""Compiles a user's function at the point where our own compiled code calls it."""

from importlib import import_module
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target

from sim.compiling.exact import bytecode  # noqa: F401  # it has the rule for inlining a call
from sim.compiling.exact.emitter import DeadEndError, Emitter, Inferred
from sim.compiling.exact.kinds import UnsupportedError
from sim.compiling.exact.rules.numba_values import NumbaValue, from_numba, returned
from sim.compiling.modes import Obstacle
from sim.compiling.with_numba import functions
from sim.compiling.with_numba.functions import LazyLibrary, OurFunction, generalized, obstruct

_MOST_PASSES = 40
# These methods must return ints, even if their code could also give a float or None.
_INT_RESULTS = {"choose": types.int64, "make_state": types.UniTuple(types.int64, 1)}

# Importing a module registers its rules. Of two rules that fit, the first is used.
for _rules in "built_ins", "calls", "arrays.reductions", "instances", "arrays.ufuncs":
    import_module(f"sim.compiling.exact.rules.{_rules}")


class UsersFunction(OurFunction):
    """numba's type for a user's function or method. numba asks it how to make the call."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        first = (self.owner,) if self.owner else ()
        if kws:
            obstruct(Obstacle(*_first_line(self.function), "a method of ours with keywords"))
        found = self._signature((*first, *map(generalized, args)))
        return found.replace(args=found.args[1:], recvr=self.owner) if first else found

    def _signature(self, args: tuple[Any, ...]) -> Any:
        key = self.function, self.version, args
        if key not in _results:
            inferred = Inferred()
            _results[key] = result = _infer(self.function, args, inferred)

            def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                found = _emit(Emitter(context, builder, inferred), self.function, args, values)
                return context.get_constant_null(result) if found is None else found[1]

            cpu_target.target_context.insert_func_defn([(lower, key, args)])
        if isinstance(found := _results[key], Obstacle):
            obstruct(found)
        return found(*args)


_results: dict[object, Any] = {}  # a result's type in numba, or an Obstacle
functions.INTRINSICS[functions.USERS_FUNCTION] = UsersFunction


def _first_line(function: FunctionType) -> tuple[str, int]:
    return function.__code__.co_filename, function.__code__.co_firstlineno


def _infer(function: FunctionType, args: tuple[Any, ...], inferred: Inferred) -> Any:
    """Make trial passes until no kind changes. Return numba's result type, or an Obstacle."""
    context = cpu_target.target_context.subtarget(enable_nrt=True)
    for _ in range(_MOST_PASSES):
        library, before = LazyLibrary(context.codegen(), "trial"), inferred.version
        trial_type = context.call_conv.get_function_type(types.none, args)
        trial = ir.Function(library.create_ir_module("trial"), trial_type, "trial")
        builder = ir.IRBuilder(trial.append_basic_block())
        values = context.call_conv.decode_arguments(builder, args, trial)
        with context.push_code_library(library):
            found = _emit(code := Emitter(context, builder, inferred), function, args, values)
        if inferred.version == before:
            break
    else:
        code.note_obstacle("a variable whose type never settles")
    if code.obstacles:
        return code.obstacles[0]
    # A function that always bails out has no result, so give any type that its caller accepts.
    return found[0] if found else _INT_RESULTS.get(function.__name__, types.int64)


def _emit(code: Emitter, function: FunctionType, args: Any, values: Any) -> NumbaValue | None:
    """Make one pass. Return the function's result, or None if it never returns."""
    code.location, found = _first_line(function), None
    try:
        given = [from_numba(code, *each) for each in zip(args, values, strict=True)]
        result = code.inline(function, *given)
        found = returned(code, result, ints=function.__name__ in _INT_RESULTS)
    except DeadEndError:
        pass
    except UnsupportedError as error:
        code.note_obstacle(str(error))
    except Exception as error:  # plain Python can still run it
        code.note_obstacle(f"what our compiler failed on ({error!r})")
    if found is None:
        code.builder.position_at_end(code.builder.append_basic_block())
    code.finish()
    return found
