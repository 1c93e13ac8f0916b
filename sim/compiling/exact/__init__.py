"""Our own compiler for users' code. Its machine code gives exactly Python's answer, or no answer.

numba's arithmetic, lists and arrays often differ from Python's, so users' code never goes to numba.

1. entry.py takes over when our own compiled code calls a user's function.
2. frames.py follows every path through that function's bytecode, and bytecode.py turns each
   instruction into an *operation*, such as `operator.add`. Every call is inlined.
3. kinds.py says what is known about each value. Passes are repeated until no *kind* changes.
4. emitter.py finds the *rule* in rules/ for the operation and its operands' kinds. The rule emits
   LLVM code, with help from runtime.py. If there is no rule, the class runs in plain Python.

Many rules are right only for some values, such as a sum that fits in 64 bits. For any other value
the machine code *bails out*: the step is undone, and Python takes it. That is slow but always safe.
"""
