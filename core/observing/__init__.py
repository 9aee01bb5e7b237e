"""What an eye sees of light points, and whether that is what was expected."""

from .expectations import Expectation, read_expectations, write_expectations
from .observation import Observation, observe
from .paths import Bearings, Elevations, Eye, GlidePath, Polyline
from .verdicts import Verdict, verify
from .viewing import Viewing

__all__ = [
    "Bearings",
    "Elevations",
    "Expectation",
    "Eye",
    "GlidePath",
    "Observation",
    "Polyline",
    "Verdict",
    "Viewing",
    "observe",
    "read_expectations",
    "verify",
    "write_expectations",
]
