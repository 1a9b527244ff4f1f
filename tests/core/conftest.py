from tempfile import TemporaryDirectory

from hypothesis import HealthCheck, configuration, settings

# Hypothesis keeps caches even without a database, by default in the working folder.
_CACHES = TemporaryDirectory(prefix="octaview-hypothesis-")
configuration.set_hypothesis_home_dir(_CACHES.name)

# The same examples in every run, however busy the machine is.
settings.register_profile(
    "octaview",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("octaview")


def pytest_unconfigure():
    _CACHES.cleanup()
