import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """As in a build. On a busy machine BLAS's threads make the small solves of pooling many times slower."""
    with threadpool_limits(1):
        yield
