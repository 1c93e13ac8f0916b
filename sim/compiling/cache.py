"""Stores machine code on disk and loads it. A missing or damaged file is compiled again."""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from sim.compiling import symbols
from sim.compiling.reflection import OUR_FOLDER
from sim.support import cache_files

Finder = Callable[[str], int]  # returns a symbol's address, and keeps the code in memory

# Machine code reads nothing from these packages, so a change in them needs no new compile.
NEVER_COMPILED = ("charts", "experiments", "history", "plugins", "scenarios")
# Environment variables with these prefixes affect machine code, except for those listed.
_PREFIXES = ("NUMBA_", "NPY_")
_IRRELEVANT = ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS", "NUMBA_THREADING_LAYER")


def load(key: str) -> Any:
    """Return what was stored under `key`, or None."""
    data = cache_files.read(folder() / key)
    return None if data is None else pickle.loads(data)


def store(key: str, value: object) -> None:
    """Store a value, and delete those that have long been unused."""
    cache_files.write(folder() / key, pickle.dumps(value))
    cache_files.prune(folder().parent)


@cache
def folder() -> Path:
    """Return a folder whose name is a hash of our sources and of the compilers' versions."""
    versions = sys.version, *map(metadata.version, ("numba", "llvmlite", "numpy"))
    sources = hashlib.sha256(" ".join(versions).encode())
    for path in sorted(OUR_FOLDER.rglob("*.py")):
        if path.relative_to(OUR_FOLDER).parts[0] not in NEVER_COMPILED:
            sources.update(path.read_bytes())
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    root = Path(chosen) / "symbiolab" if chosen else user_cache_path("symbiolab", appauthor=False)
    return root / "code" / sources.hexdigest()[:16]


class MachineCode(NamedTuple):
    """Machine code *stands alone* if it calls nothing of numba's. It then loads much sooner."""

    content: Any  # an object file if it stands alone, or else a library as numba stores one
    stands_alone: bool

    @classmethod
    def of(cls, library: Any) -> "MachineCode":
        """Take the machine code from a numba library that has just been compiled."""
        stored, module = library.serialize_using_object_code(), library._final_module
        parts = *module.functions, *module.global_variables
        known = {*symbols.addresses(), "malloc", "free"}
        calls_numba = any(
            each.is_declaration and not (each.name.startswith("llvm.") or each.name in known)
            for each in parts
        )
        # On other systems, LLVM's own operations may call helpers that numba supplies.
        if calls_numba or sys.platform != "linux":
            return cls(stored, stands_alone=False)
        _, _, (object_file, _) = stored
        return cls(object_file, stands_alone=True)

    def load(self) -> Finder:
        return _load_alone(self.content) if self.stands_alone else _load_in_numba(self.content)


@cache
def processor() -> str:
    """Describe the processor that machine code is made for, and the settings that affect it."""
    from llvmlite import binding as llvm

    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # numba then assumes no special features too
        features = ""
    chosen = sorted(each for each in os.environ.items() if each[0].startswith(_PREFIXES))
    chosen = [each for each in chosen if each[0] not in _IRRELEVANT]
    return f"{llvm.get_process_triple()} {llvm.get_host_cpu_name()} {features} {chosen}"


def _load_alone(object_file: bytes) -> Finder:
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    return engine.get_function_address  # type: ignore[no-any-return]


def _load_in_numba(stored: Any) -> Finder:
    from numba.core import runtime
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.registry import cpu_target

    with global_compiler_lock:
        runtime.rtsys.initialize(cpu_target.target_context)
        library = cpu_target.target_context.codegen().unserialize_library(stored)
    return library.get_pointer_to_function  # type: ignore[no-any-return]
