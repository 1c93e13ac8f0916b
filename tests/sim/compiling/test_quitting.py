"""A program can end while another thread compiles."""

import subprocess
import sys

from tests.helpers import ROOT

# The thread spends nearly all its time in LLVM's optimiser, as a real compile does for seconds.
PROGRAM = """
import atexit, sys, threading, time
from llvmlite import binding as llvm

# A crash depends on luck, so we also check last of all that no other thread is in LLVM.
inside = set()
llvm.ffi.register_lock_callback(
    lambda: inside.add(threading.get_ident()), lambda: inside.discard(threading.get_ident())
)
atexit.register(lambda: sys.stderr.write("still at work" * len(inside - {threading.get_ident()})))

import sim.compiling.hooks
from sim.support.pool import submit

LOOP = '''define void @f{}(ptr %p, i64 %n) {{
entry: br label %loop
loop: %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done: ret void }}
'''
llvm.initialize_native_target()
machine, begun = llvm.Target.from_default_triple().create_target_machine(), threading.Event()

def optimise():
    while True:
        module = llvm.parse_assembly("".join(map(LOOP.format, range(300))))
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        begun.set()
        passes.getModulePassManager().run(module, passes)

submit(optimise)
assert begun.wait(30)
time.sleep(0.02)
"""


def test_quitting_while_llvm_works_neither_crashes_nor_hangs():
    ended = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=ROOT, capture_output=True, timeout=60, check=False
    )
    assert (ended.returncode, ended.stderr) == (0, b"")
