"""Two files that folders used to have. An edited shader or card of that time still names them."""

from ...shader.constants import defines, engine_constants
from ..package import Package
from . import shaders

_HEADING = "Written by Octaview with every bake"
_NOTE = f"{_HEADING}, for as long as it is here. Only files of an earlier version use it."


def write_if_present(package: Package, center: list[float]) -> None:
    """`center` is in Godot's axes."""
    constants = defines({**engine_constants(package.sidecar), "OV_CENTER": center})
    texts = {
        ".gdshaderinc": f"// {_NOTE}\n{shaders.samplers()}{constants}{shaders.sampling()}",
        "_card.gd": f'# {_NOTE}\n@tool\nextends "octaview_card.gd"\n\n\nfunc _init() -> void:\n'
        '\tbake = load(get_script().resource_path.trim_suffix("_card.gd") + "_bake.tres")\n',
    }
    for ending, text in texts.items():
        earlier = package.published / (package.name + ending)
        if earlier.is_file() and _HEADING.encode() in earlier.read_bytes():
            package.write(earlier.name, text)
