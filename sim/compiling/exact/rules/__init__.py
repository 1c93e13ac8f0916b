"""The rules: for each operation and kinds of operand, how to get exactly Python's answer.

A rule with `@inlined` is ordinary Python, and is compiled just as users' code is. Read built_ins.py
first, and write new rules that way where you can. values.py ends with what they may also call.

A rule with `@rule` emits LLVM code through `code`, which is the Emitter. Its other arguments and
its result are Values. A *word* is one LLVM number or address, and a *flag* is one LLVM bit.
"""
