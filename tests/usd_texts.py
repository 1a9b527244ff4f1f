"""USD layers as text."""


def layer(path, *prims, units=1, header=""):
    """Y is up. Its first prim is `/Root`, and holds the others."""
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = f'defaultPrim = "Root"\nmetersPerUnit = {units}\nupAxis = "Y"\n{header}'
    body = "\n".join(prims)
    path.write_text(f'#usda 1.0\n(\n{settings}\n)\ndef Xform "Root"\n{{\n{body}\n}}\n', encoding="utf-8")
    return path


def square(name="Square", left=-1, size=2, material="", more="", tile=0):
    """It faces the front, and is level with the origin."""
    points = [(left + x * size, (y - 0.5) * size, 0) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
    binding = f"rel material:binding = </Root/{material}>" if material else ""
    return f"""def Mesh "{name}" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
        point3f[] points = {points}
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        texCoord2f[] primvars:st = [({tile}, 0), ({tile + 1}, 0), ({tile + 1}, 1), ({tile}, 1)] (
            interpolation = "vertex"
        )
        {binding}
        {more}
    }}"""


def textured(file, name="Paint", used_for="color3f inputs:diffuseColor", output="rgb"):
    return f"""def Material "{name}" {{
        token outputs:surface.connect = </Root/{name}/Surface.outputs:surface>
        def Shader "Surface" {{
            uniform token info:id = "UsdPreviewSurface"
            {used_for}.connect = </Root/{name}/Map.outputs:{output}>
            token outputs:surface
        }}
        def Shader "Map" {{
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @{file}@
            float3 outputs:rgb
            float outputs:r
        }}
    }}"""


def material_x(name="Paint"):
    return f"""def Material "{name}" {{
        token outputs:mtlx:surface.connect = </Root/{name}/Surface.outputs:out>
        def Shader "Surface" {{
            uniform token info:id = "ND_standard_surface_surfaceshader"
            color3f inputs:base_color = (1, 0, 0)
            token outputs:out
        }}
    }}"""


def bringing(arc, file, name="Part", more=""):
    """`arc` is `references` or `payload`."""
    return f'def Xform "{name}" (\nprepend {arc} = @{file}@\n{more}\n) {{\n}}'


def composed(path, arc, file, **options):
    """A layer that holds nothing but that file."""
    if arc == "subLayers":
        return layer(path, header=f"subLayers = [@{file}@]", **options)
    return layer(path, bringing(arc, file), **options)


ARCS = ["subLayers", "references", "payload"]
