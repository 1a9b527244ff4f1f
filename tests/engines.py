"""The Debian root that holds the engines and shader tools."""

from octaview.launcher.provision import debian_root

PACKAGES = [
    *("godot", "chromium", "glslang-tools", "spirv-cross", "python3-moderngl", "python3-numpy"),
    *("libgl1-mesa-dri", "libglx-mesa0", "libgl1", "libegl1", "libegl-mesa0", "libegl-dev", "libgl-dev"),
    *("mesa-vulkan-drivers", "libvulkan1", "xvfb", "xauth"),
    *("libxcursor1", "libxinerama1", "libxi6", "libxrandr2", "libxkbcommon0"),
]


def in_engine_root():
    """The program that runs a command in it."""
    return debian_root("engines", "sid", PACKAGES) / "run"
