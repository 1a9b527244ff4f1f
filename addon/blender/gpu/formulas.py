"""GLSL for the nodes that are plain formulas. {a}, {b} and {c} are operands, and {t} a factor."""

# Formulas that serve both the Math and the Vector Math node.
_ELEMENTWISE = {
    "ADD": "{a} + {b}",
    "SUBTRACT": "{a} - {b}",
    "MULTIPLY": "{a} * {b}",
    "DIVIDE": "safe_over({a}, {b})",
    "MULTIPLY_ADD": "{a} * {b} + {c}",
    "ABSOLUTE": "abs({a})",
    "MINIMUM": "min({a}, {b})",
    "MAXIMUM": "max({a}, {b})",
    "SIGN": "sign({a})",
    "ROUND": "floor({a} + 0.5)",
    "FLOOR": "floor({a})",
    "CEIL": "ceil({a})",
    "MODULO": "({a} - {b} * trunc(safe_over({a}, {b}))) * abs(sign({b}))",
    "SNAP": "floor(safe_over({a}, {b})) * {b}",
    "WRAP": "{c} + ({b} - {c}) * fract(safe_over({a} - {c}, {b} - {c}))",
    "SINE": "sin({a})",
    "COSINE": "cos({a})",
    "TANGENT": "tan({a})",
}

MATH = {
    **_ELEMENTWISE,
    "POWER": "safe_power({a}, {b})",
    "LOGARITHM": "{a} > 0.0 && {b} > 0.0 ? safe_over(log({a}), log({b})) : 0.0",
    "SQRT": "sqrt(max({a}, 0.0))",
    "INVERSE_SQRT": "{a} > 0.0 ? inversesqrt({a}) : 0.0",
    "EXPONENT": "exp({a})",
    "LESS_THAN": "float({a} < {b})",
    "GREATER_THAN": "float({a} > {b})",
    "COMPARE": "float(abs({a} - {b}) <= max({c}, 1.2e-7))",
    "SMOOTH_MIN": "smooth_minimum({a}, {b}, {c})",
    "SMOOTH_MAX": "-smooth_minimum(-{a}, -{b}, {c})",
    "TRUNC": "trunc({a})",
    "FRACT": "fract({a})",
    "FLOORED_MODULO": "{b} * fract(safe_over({a}, {b}))",
    "PINGPONG": "abs(fract(safe_over({a} - {b}, 2.0 * {b})) * 2.0 * {b} - {b})",
    "ARCSINE": "asin(clamp({a}, -1.0, 1.0))",
    "ARCCOSINE": "acos(clamp({a}, -1.0, 1.0))",
    "ARCTANGENT": "atan({a})",
    "ARCTAN2": "{a} == 0.0 && {b} == 0.0 ? 0.0 : atan({a}, {b})",
    "SINH": "sinh({a})",
    "COSH": "cosh({a})",
    "TANH": "tanh({a})",
    "RADIANS": "radians({a})",
    "DEGREES": "degrees({a})",
}

VECTOR_MATH = {
    **_ELEMENTWISE,
    "FRACTION": "fract({a})",
    "CROSS_PRODUCT": "cross({a}, {b})",
    "PROJECT": "{b} * safe_over(dot({a}, {b}), dot({b}, {b}))",
    "REFLECT": "reflect({a}, safe_unit({b}))",
    "DOT_PRODUCT": "dot({a}, {b})",
    "DISTANCE": "distance({a}, {b})",
    "LENGTH": "length({a})",
    "SCALE": "{a} * {Scale}",
    "NORMALIZE": "safe_unit({a})",
}

BLEND = {
    "MIX": "mix({a}, {b}, {t})",
    "DARKEN": "mix({a}, min({a}, {b}), {t})",
    "MULTIPLY": "mix({a}, {a} * {b}, {t})",
    "BURN": "clamp(1.0 - (1.0 - {a}) / max(mix(vec3(1.0), {b}, {t}), 1e-20), 0.0, 1.0)"
    " * step(1e-20, mix(vec3(1.0), {b}, {t}))",
    "LIGHTEN": "mix({a}, max({a}, {b}), {t})",
    "SCREEN": "1.0 - (1.0 - {t} * {b}) * (1.0 - {a})",
    "DODGE": "min({a} / max(1.0 - {t} * {b}, 1e-20), 1.0)",
    "ADD": "{a} + {t} * {b}",
    "OVERLAY": "mix({a}, mix(2.0 * {a} * {b}, 1.0 - 2.0 * (1.0 - {a}) * (1.0 - {b}), step(0.5, {a})), {t})",
    "SOFT_LIGHT": "mix({a}, (1.0 - {a}) * {a} * {b} + {a} * (1.0 - (1.0 - {a}) * (1.0 - {b})), {t})",
    "LINEAR_LIGHT": "{a} + {t} * (2.0 * {b} - 1.0)",
    "DIFFERENCE": "mix({a}, abs({a} - {b}), {t})",
    "EXCLUSION": "max(mix({a}, {a} + {b} - 2.0 * {a} * {b}, {t}), 0.0)",
    "SUBTRACT": "{a} - {t} * {b}",
    "DIVIDE": "mix({a}, safe_over({a}, {b}), {t} * abs(sign({b})))",
    "HUE": "mix({a}, take_hue({a}, {b}, vec3(1.0, 0.0, 0.0)), {t})",
    "SATURATION": "rgb_hsv({a}).y == 0.0 ? {a}"
    " : hsv_rgb(mix(rgb_hsv({a}), rgb_hsv({b}), vec3(0.0, {t}, 0.0)))",
    "COLOR": "mix({a}, take_hue({a}, {b}, vec3(1.0, 1.0, 0.0)), {t})",
    "VALUE": "hsv_rgb(mix(rgb_hsv({a}), rgb_hsv({b}), vec3(0.0, 0.0, {t})))",
}

MAPPING = {
    "POINT": "euler_matrix({Rotation}) * ({Vector} * {Scale}) + {Location}",
    "TEXTURE": "safe_over(({Vector} - {Location}) * euler_matrix({Rotation}), {Scale})",
    "VECTOR": "euler_matrix({Rotation}) * ({Vector} * {Scale})",
    "NORMAL": "safe_unit(euler_matrix({Rotation}) * safe_over({Vector}, {Scale}))",
}

CLAMP = {
    "MINMAX": "min(max({Value}, {Min}), {Max})",
    "RANGE": "clamp({Value}, min({Min}, {Max}), max({Min}, {Max}))",
}

EASING = {
    "LINEAR": "{t}",
    "STEPPED": "safe_over(floor({t} * ({Steps} + 1.0)), max({Steps}, 0.0))",
    "SMOOTHSTEP": "smoothstep(0.0, 1.0, {t})",
    "SMOOTHERSTEP": "clamp({t} * {t} * {t} * ({t} * ({t} * 6.0 - 15.0) + 10.0), 0.0, 1.0)",
}

# The Fresnel node, and the outputs of Layer Weight. {c} is the cosine of the angle of view.
VIEWING = {
    "Fresnel node": "reflected_share({c}, max({IOR}, 1e-5))",
    "Fresnel": "reflected_share({c}, 1.0 / max(1.0 - {Blend}, 1e-5))",
    "Facing": "1.0 - safe_power({c},"
    " {Blend} < 0.5 ? max(2.0 * {Blend}, 0.0) : 0.5 / max(1.0 - {Blend}, 1e-5))",
}

# Node kind: its formula over the identifiers of its inputs.
FIXED = {
    "HueSaturation": "max(mix({Color}, adjust_hsv({Color}, {Hue}, {Saturation}, {Value}), {Fac}), 0.0)",
    "BrightContrast": "max((1.0 + {Contrast}) * {Color} + {Bright} - {Contrast} / 2.0, 0.0)",
    "Gamma": "{Gamma} == 0.0 ? vec3(1.0)"
    " : mix(pow(max({Color}, 1e-20), vec3({Gamma})), {Color}, step({Color}, vec3(0.0)))",
    "Invert": "mix({Color}, 1.0 - {Color}, {Fac})",
    "CombineXYZ": "vec3({X}, {Y}, {Z})",
    "CombineRGB": "vec3({R}, {G}, {B})",
    "CombineHSV": "hsv_rgb(vec3({H}, {S}, {V}))",
}

# Node kind: the vector that it splits, and its outputs.
SEPARATE = {
    "SeparateXYZ": ("{Vector}", ("X", "Y", "Z")),
    "SeparateRGB": ("{Image}", ("R", "G", "B")),
    "SeparateHSV": ("rgb_hsv({Color})", ("H", "S", "V")),
    "SeparateColor": ("{Color}", ("Red", "Green", "Blue")),
}

# Operations under which the mean of the results is close to the result of the mean, so a mip level will do.
GENTLE_OPERATIONS = {
    "ADD",
    "SUBTRACT",
    "MULTIPLY",
    "DIVIDE",
    "MULTIPLY_ADD",
    "SCALE",
    "NORMALIZE",
    "DOT_PRODUCT",
}
