import os

from hypothesis import HealthCheck, settings

# Seeded, and with no deadline, as the first example may have to compile the engine.
settings.register_profile(
    "symbiolab", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("symbiolab")
os.environ["SDL_VIDEODRIVER"] = "dummy"
