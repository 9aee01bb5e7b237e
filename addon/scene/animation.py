"""The animation curves of a data block, however this Blender stores them."""

from typing import Any

from bpy.types import ID, FCurve


def curve_lists(block: ID) -> list[Any]:
    """The collections that hold its drivers and its keyframes."""
    animation = block.animation_data
    if animation is None:
        return []
    action = animation.action
    if action is None:
        return [animation.drivers]
    if not hasattr(animation, "action_slot"):  # before Blender 4.4
        return [animation.drivers, action.fcurves]
    strips = (
        [strip for layer in action.layers for strip in layer.strips]
        if animation.action_slot
        else []
    )
    bags = filter(None, (strip.channelbag(animation.action_slot) for strip in strips))
    return [animation.drivers, *(bag.fcurves for bag in bags)]


def animation_curves(block: ID) -> list[FCurve]:
    return [curve for curves in curve_lists(block) for curve in curves]
