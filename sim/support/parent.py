"""A helper process must not outlive the program that started it, even one that is killed."""

import os
import sys
import threading
import time
from contextlib import suppress

if sys.platform == "win32":
    import _winapi

    def _wait_for(parent: int) -> None:
        # On Windows, getppid() still names the parent after it has died. We cannot wait for the
        # end of standard input either, as some libraries cannot load while a thread reads it.
        with suppress(OSError):  # It has ended already.
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)

else:

    def _wait_for(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.1)


def end_with(parent: int) -> None:
    """End this process as soon as its parent, which has this process id, has ended."""

    def watch() -> None:
        _wait_for(parent)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
