"""Editing saved runs, as a careless tool or a damaged disk might."""

import io
import json
import zipfile

import numpy as np


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def rewrite(path, change):
    members = members_of(path)
    manifest = json.loads(members["run.json"])
    change(manifest)
    write_members(path, members | {"run.json": json.dumps(manifest)})


def edited_array(data, field, value):
    """Return a .npy file with another value in its first record, and of that value's type."""
    table = np.load(io.BytesIO(data))
    kinds = {name: table.dtype[name] for name in table.dtype.names}
    if not np.can_cast(given := np.asarray(value).dtype, kinds[field].base):
        kinds[field] = np.dtype((given, kinds[field].shape))
    table, file = table.astype(list(kinds.items())), io.BytesIO()
    table[field][0] = value
    np.lib.format.write_array(file, table, (3, 0))
    return file.getvalue()
