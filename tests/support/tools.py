"""Programs from outside the project that tests rely on."""

import os
import shutil

import pytest


def missing(reason):
    """Skip the test, except in CI, which must install everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_tool(name):
    return shutil.which(name) or missing(f"{name} is not installed")
