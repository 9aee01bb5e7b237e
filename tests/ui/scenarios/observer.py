import bpy

from drm_lights.addon.ui import jobs, warm_up
from drm_lights.core.observing import Expectation, GlidePath, write_expectations
from drm_lights.core.observing.paths import PATH_CLASSES
from support.scenes import add_light
from support.signals import papi


def only_the_observer():
    """Leave our panel alone in its tab, and open, so that a screenshot holds all of it."""
    ours = bpy.types.DRM_LIGHTS_PT_observe, bpy.types.DRM_LIGHTS_PT_expectations
    for panel in bpy.types.Panel.__subclasses__():
        if getattr(panel, "bl_category", "") == "DRM" and panel.is_registered:
            bpy.utils.unregister_class(panel)
    ours[0].bl_options = set()
    for panel in ours:
        bpy.utils.register_class(panel)


def scenario(ui):
    for light in papi():
        add_light(light)
    settings, results = bpy.context.scene.drm_observer, bpy.context.window_manager.drm_observed
    only_the_observer()
    ui.area().spaces.active.show_region_ui = True
    yield from ui.until(warm_up.is_done)
    yield from ui.redraw()
    ui.region(kind="UI").active_panel_category = "DRM"
    for name in PATH_CLASSES:
        settings.path_class = name
        yield from ui.redraw()

    settings.path_class, settings.only = "elevations", "PAPI*"
    settings.expectations = str(ui.folder / "expected.json")
    expected = [
        Expectation(name=name, path=GlidePath(slope=slope), counts={"white": 2, "red": 2})
        for name, slope in (("On slope", 3), ("A little low", 2.7))
    ]
    write_expectations(expected, settings.expectations)
    for operator in (bpy.ops.drm_lights.observe, bpy.ops.drm_lights.check_expectations):
        with ui.inside():
            operator("INVOKE_DEFAULT")
        yield from ui.until(lambda: not jobs.running())
    assert [row.place for row in results.stretches][:2] == ["0° to 3.5°", "3.5° to 10°"]
    assert results.score == "1 of 2 expectations passed"
    yield from ui.screenshot("observer")

    with ui.inside():
        assert bpy.ops.drm_lights.save_observation("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from ui.until(lambda: len(bpy.context.window_manager.windows) == 2)
    yield from ui.redraw(3)
    (browser,) = bpy.context.window_manager.windows[1].screen.areas
    assert browser.spaces.active.params.filename.endswith(".html")
    browser.spaces.active.params.directory = bytes(ui.folder)
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[1], area=browser):
        bpy.ops.file.execute()
    yield from ui.until(lambda: list(ui.folder.glob("*.html")))
