import pytest

from tests.render.driver import Driver


@pytest.fixture
def start(tmp_path):
    """Opens paused windows, which share the folders of one user."""
    drivers = []

    def start(*arguments, **options):
        drivers.append(Driver(tmp_path, *arguments, **options))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()


@pytest.fixture
def window(start):
    return start()
