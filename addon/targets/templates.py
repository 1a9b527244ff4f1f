"""The text files that lie beside each target's code."""

from importlib.resources import files
from string import Template


def template(module: str, file: str, /, **values: object) -> str:
    """A file in the folder of the package named `module`, with any values put in for its $names."""
    text = files(module).joinpath(file).read_text(encoding="utf-8")
    return Template(text).substitute(values) if values else text
