"""The ways in which materials read images, and those that the rasteriser refuses."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from bpy.types import Image, ShaderNodeTexImage

from ..scene.image_pixels import facts_of
from ..scene.meshes import Attribute
from ..typed import present, untyped

#: What an image node does outside its image.
Extension = Literal["REPEAT", "EXTEND", "MIRROR", "CLIP"]
#: What an image's alpha does: nothing, or it is a channel of its own, or it weights or multiplies the colour.
AlphaUse = Literal["ignored", "separate", "weighted", "multiplied"]

EXTENSIONS: tuple[Extension, ...] = get_args(Extension)
_BYTE_COLOUR_SPACES = ("sRGB", "Linear Rec.709")


@dataclass(frozen=True)
class Mask:
    """A material's opacity, as a function of one number from an image."""

    lookup: "Lookup"
    channels: tuple[float, ...]  # the share of each in that number
    opacities: bytes  # for each of its 256 values


@dataclass(frozen=True)
class Lookup:
    """One way of reading an image."""

    image: Image
    extension: Extension
    is_closest: bool
    uv: Attribute | None
    stretch: float  # by how much Mapping nodes scale the UVs
    alpha: AlphaUse
    exact: bool = True  # no mip levels
    mask: Mask | None = None  # weights the mip levels, which hold that weight in place of alpha
    channel: int | None = None  # where only one is read

    @classmethod
    def of(
        cls, node: ShaderNodeTexImage, uv: Attribute | None, stretch: float, *, alpha_used: bool
    ) -> "Lookup":
        image = present(node.image)
        alpha: AlphaUse
        if image.alpha_mode == "NONE" or not facts_of(image).has_alpha:
            alpha = "ignored"
        elif image.alpha_mode == "CHANNEL_PACKED" or present(image.colorspace_settings).is_data:
            alpha = "separate"
        else:  # Cycles leaves colours multiplied by an alpha that nothing reads
            alpha = "weighted" if alpha_used else "multiplied"
        return cls(image, node.extension, node.interpolation == "Closest", uv, stretch, alpha)

    def for_opacity(self, output: str) -> "Lookup":
        return replace(self, channel=3) if output == "Alpha" else self

    @property
    def is_srgb(self) -> bool:
        """Whether the pool holds it encoded as sRGB."""
        space = present(self.image.colorspace_settings)
        return not space.is_data and (space.name == "sRGB" or facts_of(self.image).is_float)


def image_problem(node: ShaderNodeTexImage) -> str:
    image, mapping = node.image, untyped(node.texture_mapping)
    if image is None:
        return "no image"
    space, facts = present(image.colorspace_settings), facts_of(image)
    problems = {
        f"{node.projection.lower()} projection": node.projection != "FLAT",
        f"{node.interpolation.lower()} interpolation": node.interpolation not in ("Linear", "Closest"),
        f"a {image.source.lower()} image": image.source not in ("FILE", "GENERATED"),
        f"colour space {space.name}": not (
            facts.is_float or space.is_data or space.name in _BYTE_COLOUR_SPACES
        ),
        "premultiplied alpha": image.alpha_mode == "PREMUL" and not facts.is_float and facts.has_alpha,
        "its own texture mapping": (*mapping.translation, *mapping.rotation, *mapping.scale)
        != (0,) * 6 + (1,) * 3,
    }
    return next((problem for problem, applies in problems.items() if applies), "")
