"""Keeps the tests out of the user's own folders, on Linux, macOS and Windows."""


def user_folders(home):
    """Return the environment variables that move the folders which platformdirs names."""
    return {
        "XDG_STATE_HOME": str(home / "state"),
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(home / "state"),
        "XDG_DOCUMENTS_DIR": str(home / "documents"),
        "WIN_PD_OVERRIDE_PERSONAL": str(home / "documents"),
        "XDG_CACHE_HOME": str(home / "cache"),
        "XDG_CONFIG_HOME": str(home / "config"),
    }
