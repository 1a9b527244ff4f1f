"""The two shaders and what they include. No bake changes their text."""

from ....atlas.maps import COLOUR_MAPS, SAMPLED_MAPS
from ....atlas.quality import DEFAULT_QUALITY, QUALITIES
from ....shader.constants import literal
from ....shader.controls import CONTROLS, FADE_MARGIN, PLAYBACK, Control
from ....shader.source import controls_source, engine_source, playback_source
from ....shader.table import row_count, table_defines
from ...templates import template

_HEADING = "// Written by Octaview: do not edit. MIT licence: see LICENSE.txt.\n"
_UNIFORM_ROWS = 1024  # of four numbers: the 16 KiB that every driver gives a material
_ROWS = row_count() + 1  # the last is for OV_LEAF_BACKS
_EMISSION = Control("emission_strength", "Gives the baked glow where it equals emission_as_baked", 1.0)
_SET_FOR_THE_ARTIST = (
    Control("emission_as_baked", "Keeps an edited emission_strength right after a new bake", 0.0),
    Control("ov_fade_distance", "The middle of the cross-fade, or 0 for none", 0.0),
)
# What may differ between the species of one draw call.
OF_A_SPECIES = (*CONTROLS, _EMISSION, *_SET_FOR_THE_ARTIST)
# A MultiMesh has each instance's own playback in its custom data. Only vertex() itself may set a varying.
_PLAYING = (
    "varying flat vec2 ov_shift;\ngroup_uniforms internal;\nuniform vec3 ov_own;\ngroup_uniforms;\n"
    "#define OV_PLAY ov_shift = ov_pose_shift("
    "vec3(clip, speed, phase), stagger, ov_own + INSTANCE_CUSTOM.xyz, ov_ground(MODEL_MATRIX), TIME);"
)


def most_species() -> int:
    """In one draw call."""
    return _UNIFORM_ROWS // (_ROWS + len(OF_A_SPECIES)) - 1


def shader(kind: str) -> str:
    return template(__name__, f"{kind}.gdshader")


def samplers() -> str:
    return "".join(
        f"uniform sampler2D {kind}_map : {'source_color, ' if kind in COLOUR_MAPS else ''}"
        "hint_default_black, filter_linear_mipmap, repeat_disable;\n"
        for kind in SAMPLED_MAPS
    )


def sampling(uv: str = "uv") -> str:
    return engine_source(lambda kind: f"textureLod({kind}_map, {uv}, lod)")


def impostor_include(*, is_animated: bool) -> str:
    source = sampling("uv + ov_shift" if is_animated else "uv") + controls_source()
    rows, names = _ROWS, ", ".join(f'"{quality.title()}"' for quality in QUALITIES)
    return f"""{_HEADING}
group_uniforms internal;
{samplers()}
uniform vec3 ov_sun;
uniform vec2 ov_shadow_reach = vec2(80.0, 100.0);
// With OV_MANY, each instance of a MultiMesh has its species in its custom data.
#ifdef OV_MANY
varying flat int ov_species;
uniform vec4 ov_table[{rows * most_species()}];
vec4 ov_row(int index) {{ return ov_table[ov_species * {rows} + index]; }}
#else
uniform vec4 ov_table[{rows}];
vec4 ov_row(int index) {{ return ov_table[index]; }}
#endif
group_uniforms;

#define OV_LEAF_BACKS ov_row({rows - 1}).x
{table_defines()}{_PLAYING if is_animated else "#define OV_PLAY"}
{_apart_from_uniforms(source + playback_source() * is_animated)}
uniform int quality : hint_enum({names}) = {QUALITIES[DEFAULT_QUALITY].number};
{"".join(map(_uniform, PLAYBACK * is_animated))}{_for_an_instance()}{template(__name__, "impostor.glsl")}"""


def mesh_include() -> str:
    return (
        _HEADING
        + _apart_from_uniforms(controls_source())
        + _for_an_instance()
        + template(__name__, "mesh.glsl")
    )


def _apart_from_uniforms(source: str) -> str:
    """Godot may take a function's parameter for the uniform of the same name."""
    names = ["quality", *(control.name for control in CONTROLS)]
    return "".join(
        [
            *(f"#define {name} given_{name}\n" for name in names),
            source,
            *(f"#undef {name}\n" for name in names),
        ]
    )


def _for_an_instance() -> str:
    return f"""
#define OV_FADE_MARGIN {literal(FADE_MARGIN)}
#ifdef OV_MANY
{"".join(map(_array, OF_A_SPECIES))}#else
{"".join(map(_uniform, (*CONTROLS, _EMISSION)))}group_uniforms internal;
{"".join(map(_uniform, _SET_FOR_THE_ARTIST))}group_uniforms;
#endif
{template(__name__, "instance.glsl")}"""


def _uniform(control: Control) -> str:
    slider = f" : hint_range(0.0, {control.most}, 0.001)" if control in (*CONTROLS, *PLAYBACK) else ""
    kind, hint = ("vec3", " : source_color") if isinstance(control.default, tuple) else ("float", slider)
    return f"/** {control.help}. */\nuniform {kind} {control.name}{hint} = {literal(control.default)};\n"


def _array(control: Control) -> str:
    kind, hint = ("vec3", " : source_color") if isinstance(control.default, tuple) else ("float", "")
    name = control.name
    return f"uniform {kind} {name}_of[{most_species()}]{hint};\n#define {name} {name}_of[ov_species]\n"
