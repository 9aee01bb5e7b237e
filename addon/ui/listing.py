"""What the add-on's list views share."""

from typing import Any

from bpy.types import Context, UILayout


class Listing:
    """A mixin for a `UIList` that implements `draw_row`."""

    def draw_row(self, context: Context, layout: UILayout, item: Any) -> None:
        raise NotImplementedError

    # Blender counts the parameters.
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, _1: Any, _2: Any, _3: Any
    ) -> None:
        self.draw_row(context, layout, item)
