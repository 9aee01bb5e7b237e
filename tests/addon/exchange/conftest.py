import pytest

from drm_lights import InputError
from drm_lights.addon.exchange.usd_lights import pxr
from support.tools import missing


@pytest.fixture(autouse=True)
def _usd_where_needed(request):
    """Blender 4.2 as a Python module comes without USD's own."""
    if "usd" in request.node.nodeid.lower():
        try:
            pxr()
        except InputError as error:
            missing(str(error))
