"""The three.js module works out the shader's constants at run time. They must be those of Python."""

import json
import re

import browser
import numpy as np
import pytest
from octaview.atlas.packed import CROP_TERMS
from octaview.formats.impostor.sidecar import read_sidecar
from octaview.shader.constants import defines, engine_constants
from octaview.targets.threejs import sampling_module

pytestmark = pytest.mark.linux

LEAST = {
    **{"format": 1, "layout": "hemi", "grid": 12, "size": 2048},
    **{"pivot": [0, 0, 0], "center": [0.1, 0.2, 3.4], "radius": 4.2},
    "maps": {"albedo": "a.png", "normal": "n.png", "orm": "o.png"},
}
PACKED = {
    **{key: value for key, value in LEAST.items() if key != "size"},
    **{"format": 2, "frame_pixels": 96},
    "packed": {
        "sizes": {"albedo": [2048, 1024], "normal": [1024, 1024], "orm": [1024, 512]},
        "slot": [120, 80],
        "columns": 16,
        "crop": {term: [0.1 * index, 0.5, -0.2] for index, term in enumerate(CROP_TERMS)},
    },
}
SIDECARS = [
    LEAST,
    PACKED,
    {**PACKED, "packed": {**PACKED["packed"], "constants": {"emission": [1, 0.5, 0.25, 1]}}},
    {**PACKED, "packed": {**PACKED["packed"], "origin": [8, 16], "translucency": [0.9, 1, 0.4]}},
    {
        **PACKED,
        "packed": {**PACKED["packed"], "slot": [24, 8], "poses": [4, 512, 256]},
        "clips": [
            {"name": "", "frames": [0] * count, "fps": 12.5, "loop": True, "travel": [0, 0, 0]}
            for count in (2, 5, 1, 3)
        ],
    },
    *(
        {
            **LEAST,
            "shell": [
                [*(side * normal), reach + side / 4]
                for normal, reach in zip(np.eye(3), reaches, strict=True)
                for side in (1, -1)
            ],
        }
        for reaches in ((1, 2, 3), (1, 1, 9), (9, 8, 1))
    ),
    {**LEAST, "layout": "ring", "views": 13, "grid": 4},
    {**LEAST, "layout": "ring", "views": 5, "grid": 3, "elevation": 35.264, "alpha_cutoffs": [0.5, 0.4]},
    {
        **LEAST,
        "layout": "full",
        "emission_strength": 7.5,
        "alpha_cutoffs": [0.5 - level / 50 for level in range(10)],
        "card": [[corner / 8, 1 - corner / 4] for corner in range(8)],
    },
]
SAMPLING_FOR = """async ([module, sidecars]) => {
  const { samplingFor } = await import(URL.createObjectURL(new Blob([module], { type: "text/javascript" })));
  return sidecars.map((sidecar) => samplingFor(sidecar, Object.keys(sidecar.maps)));
}"""


def defined_numbers(glsl):
    found = re.findall(r"#define (?!OV_READ)(\w+) (?:vec\d)?(\(.*)", glsl)
    return {name: [float(number) for number in re.findall(r"[^(), ]+", value)] for name, value in found}


def test_javascript_and_python_define_the_same_constants(bpy, tmp_path):
    if bpy:
        pytest.skip("it needs only a browser, and no Blender")
    with browser.browser_page() as page:
        shaders = page.evaluate(SAMPLING_FOR, [sampling_module(), SIDECARS])
    for values, shader in zip(SIDECARS, shaders, strict=True):
        (tmp_path / "a.json").write_text(json.dumps(values))
        sidecar = read_sidecar(tmp_path / "a.json")
        constants = engine_constants(sidecar)
        expected = defined_numbers(defines(constants))
        assert expected.keys() == constants.keys()
        assert defined_numbers(shader) == {name: pytest.approx(value) for name, value in expected.items()}
