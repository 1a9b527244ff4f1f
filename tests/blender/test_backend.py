import gpu
from octaview.blender.gpu.context import require_context


def test_blender_draws_with_the_back_end_asked_for(request):
    """It falls back to OpenGL unasked, and the other tests would pass on that."""
    require_context()
    backend = gpu.platform.backend_type_get().lower()
    assert backend in (
        [request.config.option.backend] if request.config.option.backend else ["opengl", "vulkan", "metal"]
    )
