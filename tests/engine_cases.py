"""The shots in which every engine's impostor has to match its mesh."""

import numpy as np

AS_BAKED = [[0, 0, 0], [0, 0, 0], [1, 1, 1]]
TURNED = [[-1, 0.5, 1], [0.2, 2.1, -0.1], [1.3, 1.5, 1.2]]
USUAL = {
    "size": [160, 160],
    "eye": [7, 6, 9],
    "target": [1.5, 1.6, -0.8],
    "sun": [-1, 1, 1],
    "places": [AS_BAKED],
}
# Name: layout, and the shot.
CASES = {
    "hemi": ("hemi", {}),
    "hemi from behind": ("hemi", {"eye": [-6, 3, -9], "sun": [1, 0.3, -1]}),
    "hemi from above": ("hemi", {"eye": [2, 14, -1.7]}),
    "full from below": ("full", {"eye": [8, -7, 4], "sun": [1, -1, -1]}),
    "orthographic": ("full", {"ortho": 5.5}),
    "blend": ("hemi", {"quality": 1}),
    "rotated and scaled": ("hemi", {"places": [TURNED], "eye": [9, 9, 9], "target": [-2.5, 3, -0.5]}),
    "instanced": (
        "full",
        {"places": [AS_BAKED, TURNED], "instanced": True, "eye": [5, 9, 19], "target": [-1, 2, 0]},
    ),
    "cut by the ground": ("hemi", {"ground": 1.2}),
    "shadow": ("hemi", {"ground": 0, "shadows": True, "eye": [9, 11, 9], "sun": [-1, 1.1, 0.8]}),
}
# The first is as far down as the frames reach. Near the pole, the bearing from the model's centre
# would not be that from the camera's target.
DIPS = np.radians([8, 25, 50, 70])
FROM_BELOW = {
    f"{angle:.2f} below": ("hemi", {"eye": [1.5 + 11 * np.cos(angle), 1.6 - 11 * np.sin(angle), -0.8]})
    for angle in DIPS
}


def sidecar(assets, layout):
    return next((assets / "threejs" / layout).glob("*.json")).relative_to(assets).as_posix()


def pairs(impostor_of, mesh, cases):
    """The mesh and the impostor for each case, in turn."""
    for layout, shot in cases.values():
        yield {**USUAL, **{key: value for key, value in shot.items() if key != "quality"}, "scene": mesh}
        yield {**USUAL, "quality": 2, **shot, "scene": impostor_of(layout)}


def body(picture):
    """The model is coloured, and the ground and its shadows are grey."""
    return (picture[..., 3] > 127) & (np.ptp(picture[..., :3], axis=-1) > 15)


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def assert_pairs_match(cases, pictures):
    for name, mesh, impostor in zip(cases, pictures[::2], pictures[1::2], strict=False):
        both = body(mesh) & body(impostor)
        assert both.sum() > 1000 and iou(body(mesh), body(impostor)) >= 0.92, name
        error = np.abs(mesh[both].astype(int) - impostor[both]).max(1)
        assert np.median(error) <= 4 and (error > 25).mean() < 0.2, name
        if "shadow" in name:
            shadows = [~body(mesh) & ~body(impostor) & (p[..., 0] < 140) for p in (mesh, impostor)]
            assert shadows[0].sum() > 500 and iou(*shadows) > 0.85, name


def assert_nearest_is_close(pictures):
    mesh, best, nearest = (body(picture) for picture in (*pictures[:2], pictures[-1]))
    assert 0.8 < iou(mesh, nearest) < iou(mesh, best)


def assert_whole_from_below(silhouettes):
    """Of the mesh and the impostor in turn, from ever lower. It keeps its shape, and the mesh's place."""
    silhouettes = list(silhouettes)
    meshes, impostors = silhouettes[::2], silhouettes[1::2]

    def cropped(mask):
        rows, columns = (
            np.linspace(each.min(), each.max(), 48).round().astype(int) for each in mask.nonzero()
        )
        return mask[np.ix_(rows, columns)]

    assert iou(meshes[0], impostors[0]) > 0.9
    for mesh, impostor in zip(meshes, impostors, strict=True):
        assert iou(cropped(impostor), cropped(impostors[0])) > 0.8
        assert iou(mesh, impostor) > 0.4 and 0.7 < impostor.sum() / mesh.sum() < 1.4
