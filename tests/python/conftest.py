import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("clusters", "paths", "reference")

# RABBET_EXAMPLES=2000 searches further.
settings.register_profile(
    "rabbet",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("RABBET_EXAMPLES", "40")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("rabbet")


@pytest.fixture
def local_scheduler():
    import dask

    with dask.config.set(scheduler="synchronous"):
        yield
