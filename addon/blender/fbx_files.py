"""Write an FBX tree with the encoder that Blender ships."""

from pathlib import Path

from ..formats.models.fbx import Element

_WRITERS = {
    **{"B": "bool", "C": "char", "Z": "int8", "Y": "int16", "I": "int32", "L": "int64", "F": "float32"},
    **{"D": "float64", "R": "bytes", "S": "string", "b": "bool_array", "c": "byte_array"},
    **{"i": "int32_array", "l": "int64_array", "f": "float32_array", "d": "float64_array"},
}


def write_fbx(path: Path, root: Element, version: int) -> None:
    from io_scene_fbx import encode_bin  # type: ignore[import-not-found]

    def encoded(element: Element) -> "encode_bin.FBXElem":
        result = encode_bin.FBXElem(element.id)
        for kind, value in zip(element.props_type, element.props, strict=True):
            getattr(result, "add_" + _WRITERS[chr(kind)])(value)
        result.elems = [encoded(child) for child in element.elems]
        return result

    encode_bin.write(path, encoded(root), version)
