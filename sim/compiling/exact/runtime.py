"""What users' machine code needs while it runs: memory, and a way for Python to interrupt it."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from sim.compiling.exact.kinds import I64, POINTER
from sim.compiling.symbols import SIGNALS_NAME

MOST_BYTES = 1 << 29  # the most that one hook's lists and arrays can take
_STACK_BYTES = 2048

# An arena is four words: the next free address, the end of the current block, the bytes taken from
# the heap, and the latest heap block. Each heap block begins with the address of the one before.
ROUTINES = f"""
declare ptr @malloc(i64)
declare void @free(ptr)

define ptr @arena_allocate(ptr %arena, i64 %size) alwaysinline {{
  %padded = add i64 %size, 7
  %bytes = and i64 %padded, -8
  %next = load ptr, ptr %arena
  %end_at = getelementptr ptr, ptr %arena, i64 1
  %end = load ptr, ptr %end_at
  %after = getelementptr i8, ptr %next, i64 %bytes
  %fits = icmp ule ptr %after, %end
  br i1 %fits, label %take, label %grow
take:
  store ptr %after, ptr %arena
  ret ptr %next
grow:
  %found = call ptr @arena_grow(ptr %arena, i64 %bytes)
  ret ptr %found
}}

define ptr @arena_grow(ptr %arena, i64 %bytes) noinline cold {{
  %end_at = getelementptr ptr, ptr %arena, i64 1
  %taken_at = getelementptr ptr, ptr %arena, i64 2
  %latest_at = getelementptr ptr, ptr %arena, i64 3
  %size = add i64 %bytes, 32768
  %taken = load i64, ptr %taken_at
  %total = add i64 %taken, %size
  %allowed = icmp ult i64 %total, {MOST_BYTES}
  br i1 %allowed, label %ask, label %refuse
ask:
  %block = call ptr @malloc(i64 %size)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %refuse, label %take
take:
  %latest = load ptr, ptr %latest_at
  store ptr %latest, ptr %block
  store ptr %block, ptr %latest_at
  store i64 %total, ptr %taken_at
  %end = getelementptr i8, ptr %block, i64 %size
  store ptr %end, ptr %end_at
  %first = getelementptr i8, ptr %block, i64 8
  %after = getelementptr i8, ptr %first, i64 %bytes
  store ptr %after, ptr %arena
  ret ptr %first
refuse:
  ret ptr null
}}

define void @arena_free(ptr %arena) alwaysinline {{
start:
  %latest_at = getelementptr ptr, ptr %arena, i64 3
  %latest = load ptr, ptr %latest_at
  br label %test
test:
  %block = phi ptr [%latest, %start], [%before, %release]
  %done = icmp eq ptr %block, null
  br i1 %done, label %end, label %release
release:
  %before = load ptr, ptr %block
  call void @free(ptr %block)
  br label %test
end:
  ret void
}}
"""


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call a C function by its name."""
    signature = ir.FunctionType(result, [each.type for each in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def external_symbol(builder: Any, name: str, words: int) -> Any:
    """Return a pointer to some words that sim.compiling.symbols has registered under a name."""
    found = builder.module.globals.get(name)
    found = found or ir.GlobalVariable(builder.module, ir.ArrayType(POINTER, words), name)
    return builder.bitcast(found, POINTER.as_pointer())


def on_stack(builder: Any, words: Sequence[Any]) -> Any:
    """Store some words of one type on the stack, and return a pointer to the first."""
    with builder.goto_entry_block():
        table = builder.alloca(words[0].type, len(words))
    for index, word in enumerate(words):
        builder.store(word, builder.gep(table, [I64(index)]))
    return table


def load_words(builder: Any, pointer: Any, count: int) -> list[Any]:
    return [builder.load(builder.gep(pointer, [I64(index)])) for index in range(count)]


def new_arena(builder: Any) -> Any:
    """Return an arena, which has memory for a hook's lists and arrays until the hook returns."""
    with builder.goto_entry_block():
        block = builder.alloca(I64, _STACK_BYTES // 8)
    first = builder.bitcast(block, POINTER)
    words = first, builder.gep(first, [I64(_STACK_BYTES)]), POINTER(None), POINTER(None)
    return builder.bitcast(on_stack(builder, words), POINTER)


def report_location(builder: Any, location: tuple[str, int]) -> None:
    """Store the user's file and line where `symbols.last_place` will find them."""
    data = f"{location[0]}:{location[1]}\0".encode(errors="replace")
    name = builder.module.get_unique_name("location")
    text = cgutils.global_constant(builder, name, cgutils.make_bytearray(data))
    target = builder.gep(external_symbol(builder, SIGNALS_NAME, 2), [I64(1)])
    builder.store(builder.bitcast(text, POINTER), target)


def poll_python(builder: Any, location: tuple[str, int]) -> Any:
    """Call Python if the watchdog has asked this thread to. Return a flag for whether it raised."""
    request = builder.load_atomic(external_symbol(builder, SIGNALS_NAME, 2), "monotonic", 8)
    failed = cgutils.alloca_once_value(builder, I64(0))
    with builder.if_then(cgutils.is_not_null(builder, request), likely=False):
        words = builder.bitcast(request, I64.as_pointer())
        wanted, get_thread, answer = load_words(builder, words, 3)
        signature = ir.FunctionType(I64, [I64]).as_pointer()
        running = builder.call(builder.inttoptr(get_thread, signature), [I64(0)])
        # A thread's number is a C long, which has only 32 bits on Windows.
        threads = (builder.trunc(each, ir.IntType(32)) for each in (wanted, running))
        with builder.if_then(builder.icmp_signed("==", *threads)):
            report_location(builder, location)
            builder.store(builder.call(builder.inttoptr(answer, signature), [I64(0)]), failed)
    return builder.icmp_signed("!=", builder.load(failed), I64(0))
