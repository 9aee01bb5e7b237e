"""What the add-on's operators share."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Context

from ...core.errors import InputError


class Reporting:
    """A mixin for operators that implement `run`. An `InputError` becomes a report."""

    bl_options = {"REGISTER", "UNDO"}
    report: Any

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Any:
        try:
            self.run(context)
        except InputError as error:
            return self.fail(error)
        return {"FINISHED"}

    def fail(self, error: InputError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def warn(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.report({"WARNING"}, line)
