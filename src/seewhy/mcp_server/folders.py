"""The folders under which the server may read."""

import os
from collections.abc import Sequence

from seewhy.core.errors import InputError
from seewhy.media.walking import is_within


class Folders:
    def __init__(self, names: Sequence[str]) -> None:
        self.roots = [os.path.realpath(os.path.expanduser(name)) for name in names]
        for name, root in zip(names, self.roots, strict=True):
            if not name or not os.path.isdir(root):
                raise InputError(f"{name}: no such folder")

    def place(self, name: str) -> str:
        """Resolves an allowed path. A relative one starts at the first folder that has it.

        The refusal is the same whether or not anything is there, so that it tells nothing about other folders.
        """
        try:
            joined = [os.path.realpath(os.path.join(root, os.path.expanduser(name))) for root in self.roots]
        except ValueError:
            raise InputError(f"{name!r} is not a path") from None
        if not (allowed := [path for path in joined if is_within(path, self.roots)]):
            raise InputError(f"{name}: outside the folders that this server may read: {', '.join(self.roots)}")
        if not (present := [path for path in allowed if os.path.isfile(path) or os.path.isdir(path)]):
            raise InputError(f"{name}: no such file or folder; list_files shows what there is")
        return present[0]

    def files(self, names: str | Sequence[str]) -> list[str]:
        listed = [names] if isinstance(names, str) else names
        return [self.place(name) for name in listed]

    def places(self, name: str | None) -> list[str]:
        """Gives that place, or all the folders."""
        return self.roots if name is None else [self.place(name)]
