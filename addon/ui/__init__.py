"""Operators, menus and panels. They gather input, call one function and report."""

MODULES = (
    "light_operators",
    "document_operators",
    "bake_operators",
    "list_operators",
    "redrawing",
    "graphics",
    "deferred",
    "pattern_icons",
    "presets",
    "preview_panel",
    "light_panel",
    "light_list",
    "probe_panel",
    "bake_panel",
    "shared_panels",
)
