import os

import pytest
from hypothesis import HealthCheck, settings

from sandbox import toolchain
from sandbox.workspace import workspace

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def installed():
    """Calls a toolchain function. A missing program skips the test, or fails it in CI."""

    def get(find, *arguments):
        try:
            return find(*arguments)
        except toolchain.MissingProgramError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))

    return get


@pytest.fixture
def stack(installed):
    with workspace(installed(toolchain.pulumi)) as fresh:
        yield fresh
