"""An FBX as a tree, and mended for the importer before 4.5, which reads no text and misreads materials."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .finding import Finder, is_file

_TOKEN = re.compile(rb'\*\d+\s*\{\s*(?:a:)?([^}]*)\}|"([^"]*)"|;[^\n]*|([\w|-]+):|([{}])|([^\s,{}"]+)')
_INTEGER_ARRAYS = re.compile(rb"Index|^(Edges|Materials|Smoothing|KeyAttrFlags|KeyAttrRefCount|TextureId)$")
_ARRAY_TYPES = {b"KeyTime": "l", b"KeyValueFloat": "f", b"KeyAttrDataFloat": "f"}
_INTEGER_PROPERTIES = (b"int", b"integer", b"enum", b"bool", b"short", b"visibility inheritance")
_LONG_PROPERTIES = (b"ktime", b"ulonglong")
_PBR_PROPERTIES = {
    **dict.fromkeys((b"basecolor", b"color"), b"DiffuseColor"),
    **dict.fromkeys((b"metalness", b"metallic"), b"ReflectionFactor"),
    **dict.fromkeys((b"normal", b"norm", b"normalcamera"), b"NormalMap"),
    **dict.fromkeys((b"roughness", b"specularroughness"), b"ShininessExponent"),
    **dict.fromkeys((b"opacity", b"cutout"), b"TransparencyFactor"),
}

Value = bytes | float | list[float]


class Element(NamedTuple):
    """As Blender's own parser gives it."""

    id: bytes
    props: list[Any]  # whatever the file holds
    props_type: bytearray  # the binary format's letter for each
    elems: list[Element]


def parse_text(text: bytes) -> Element:
    """Text has no types, so each value gets the one that the binary format has in its place."""
    open_elements = [Element(b"", [], bytearray(), [])]
    element = open_elements[0]
    for token in _TOKEN.finditer(text):
        numbers, string, name, brace, word = token.groups()
        if name:
            element = Element(name, [], bytearray(), [])
            open_elements[-1].elems.append(element)
        elif brace == b"{":
            open_elements.append(element)
        elif brace:
            open_elements.pop()
        elif numbers is not None:
            _add(element, *_array(element.id, numbers))
        elif string is not None:
            _add_string(element, string, is_object=open_elements[-1].id == b"Objects")
        elif word:
            _add(element, *_number(element, word, is_id=open_elements[-1].id in (b"Objects", b"Connections")))
    (root,) = open_elements
    return root


def _add(element: Element, kind: str, value: Value) -> None:
    element.props.append(value)
    element.props_type.append(ord(kind))


def _array(name: bytes, text: bytes) -> tuple[str, list[float]]:
    kind = _ARRAY_TYPES.get(name, "i" if _INTEGER_ARRAYS.search(name) else "d")
    numbers = text.replace(b",", b" ").split()
    return kind, list(map(int if kind in "il" else float, numbers))


def _add_string(element: Element, text: bytes, *, is_object: bool) -> None:
    if element.id == b"Content":  # an embedded file, in pieces
        element.props[:], element.props_type[:] = [b"".join(element.props) + base64.b64decode(text)], b"R"
        return
    if is_object and len(element.props) == 1:
        kind, _, name = text.partition(b"::")
        text = name + b"\x00\x01" + kind
    _add(element, "S", text.replace(b"&quot;", b'"'))


def _number(element: Element, word: bytes, *, is_id: bool) -> tuple[str, Value]:
    if not re.fullmatch(rb"[-+]?[\d.]+([eE][-+]?\d+)?", word):
        return "S", word
    declared = element.props[1].lower() if element.id == b"P" else None
    if not word.lstrip(b"-").isdigit() or declared not in (None, *_INTEGER_PROPERTIES, *_LONG_PROPERTIES):
        return "D", float(word)
    is_long = is_id or declared in _LONG_PROPERTIES or element.id in (b"LocalTime", b"ReferenceTime")
    return "L" if is_long or abs(int(word)) >= 2**31 else "I", int(word)


def version_of(root: Element) -> int:
    return next(below(root, b"FBXHeaderExtension", b"FBXVersion")).props[0]


def mend(root: Element, finder: Finder) -> None:
    """Name each texture by its whole path, and say opacity and metal as the old importer reads them."""
    for kind in (b"Texture", b"Video"):
        for texture in below(root, b"Objects", kind):
            _mend_texture(texture, finder)
    creators = [*below(root, b"Creator"), *below(root, b"FBXHeaderExtension", b"Creator")]
    is_blenders = any(b"Blender" in creator.props[0] for creator in creators)
    for material in below(root, b"Objects", b"Material"):
        for properties in below(material, b"Properties70"):
            _mend_material(properties, is_blenders=is_blenders)
    for connections in below(root, b"Connections"):
        connections.elems[:] = [
            link
            for link in connections.elems
            if is_blenders or b"reflection" not in _property_of(link).lower()
        ]
        for link in filter(_property_of, connections.elems):
            link.props[3] = _classic_name(link.props[3]) or link.props[3]


def _property_of(link: Element) -> bytes:
    """The one that a connection drives with an object, such as a texture."""
    return link.props[3] if link.props[0] == b"OP" else b""


def _classic_name(name: bytes) -> bytes | None:
    """What the old importer calls a property of a PBR material from Maya or 3ds Max."""
    program, _, own = name.lower().rpartition(b"|")
    return (
        _PBR_PROPERTIES.get(own.removeprefix(b"tex_").removesuffix(b"_map").replace(b"_", b""))
        if program
        else None
    )


def _mend_texture(texture: Element, finder: Finder) -> None:
    keys = (b"RelativeFilename", b"FileName", b"Filename")
    given = (name for key in keys for element in below(texture, key) for name in element.props if name)
    names = [name.decode(errors="replace") for name in given]
    if names:
        places = (finder.model.parent / name.replace("\\", "/") for name in names)
        path = finder.find(str(next(filter(is_file, places), names[0])))
        texture.elems[:] = [element for element in texture.elems if element.id not in keys]
        texture.elems.append(Element(b"FileName", [os.fsencode(path)], bytearray(b"S"), []))


def _mend_material(properties: Element, *, is_blenders: bool) -> None:
    values = {element.props[0]: element.props[4:] for element in properties.elems}
    clear = values.get(b"TransparencyFactor", [0.0])[0]
    if not is_blenders:
        clear *= sum(values.get(b"TransparentColor", [0.0])) / 3
    # Many exporters write a transparency of 1 for what is opaque.
    mended = {b"Opacity": values.get(b"Opacity", [1.0 - clear or 1.0])[0], b"TransparencyFactor": 0.0}
    if not is_blenders:  # only Blender means metal by this, and the format's default is 1
        mended[b"ReflectionFactor"] = 0.0
    pbr = {
        _classic_name(name): value for name, value in values.items() if value and isinstance(value[0], float)
    }
    if b"ReflectionFactor" in pbr:
        mended[b"ReflectionFactor"] = pbr[b"ReflectionFactor"][0]
    rows = {name: [b"Number", b"", b"A", value] for name, value in mended.items()}
    if len(pbr.get(b"DiffuseColor", ())) >= 3:
        rows[b"DiffuseColor"] = [b"Color", b"", b"A", *pbr[b"DiffuseColor"][:3]]
    properties.elems[:] = [element for element in properties.elems if element.props[0] not in rows]
    for name, row in rows.items():
        properties.elems.append(Element(b"P", [name, *row], bytearray(b"SSSS".ljust(len(row) + 1, b"D")), []))


def below(element: Element, name: bytes, *deeper: bytes) -> Iterator[Element]:
    for child in element.elems:
        if child.id == name:
            yield from below(child, *deeper) if deeper else [child]
