"""Annotations in comment records, beside whatever people wrote there."""

from collections.abc import Iterable
from typing import Any

from ..annotations import as_text
from .layouts import LONGEST_BODY, Op, record

LIGHT, SCENE = "drm_lights.light=", "drm_lights.scene="


def comment_records(mark: str, annotation: dict[str, Any]) -> bytes:
    """Long ones take several comments, since OpenSceneGraph drops continuation records."""
    # Without spaces, a program that trims its comments changes nothing.
    text = as_text(annotation).replace(" ", "\\u0020")
    room = LONGEST_BODY - len(mark) - 1
    parts = (text[start : start + room] for start in range(0, len(text), room))
    return b"".join(record(Op.COMMENT, f"{mark}{part}\0".encode()) for part in parts)


def annotation_in(comments: Iterable[str], mark: str) -> str:
    lines = (line.strip() for comment in comments for line in comment.splitlines())
    return "".join(line.removeprefix(mark) for line in lines if line.startswith(mark))
