"""One module for each place where an impostor is shown. Each fills a folder that works on its own."""

from collections.abc import Callable
from importlib import import_module

from .package import Package


def write_target(target: str, package: Package) -> list[str]:
    """Gives the files written, relative to the impostor's folder."""
    package.folder.mkdir()
    write: Callable[[Package], None] = import_module(f".{target}", __name__).write
    write(package)
    return sorted(
        path.relative_to(package.folder.parent).as_posix()
        for path in package.folder.rglob("*")
        if path.is_file()
    )
