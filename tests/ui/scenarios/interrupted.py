import addon_utils
import bpy

from drm_lights import Flashing, Omni, Spot
from drm_lights.addon.ui import jobs, warm_up
from support import panels
from support.scenes import add_grid, add_light
from support.viewport import select

EXTENSION = "bl_ext.user_default.drm_lights"


def snapshot():
    meshes = {mesh.name: (len(mesh.vertices), mesh.attributes.keys()) for mesh in bpy.data.meshes}
    scene = bpy.context.scene
    return meshes, bpy.data.objects.keys(), scene.frame_current, len(scene.drm_bake.records)


def stall(job, context):
    """Stop where the bake has changed the frame and swapped the refined mesh in."""
    while job.done <= 0.8:
        job.done = next(job._steps)


def start_bake(ui):
    before, preview = snapshot(), bpy.context.window_manager.drm_preview
    preview.live = preview.false_color = True
    with ui.inside():
        bpy.ops.drm_lights.bake(
            "INVOKE_DEFAULT", True, refine=True, refine_budget=200, use_frame=True, frame=9
        )
    yield from ui.until(lambda: jobs.running().done)
    yield from ui.redraw()
    assert snapshot() != before


def ended(ui):
    windows = bpy.context.window_manager.windows
    yield from ui.until(lambda: not any(window.modal_operators for window in windows), 20)
    yield from ui.redraw()
    assert not jobs.running()


def reports(ui):
    ui.area("DOPESHEET_EDITOR").type = "INFO"
    yield from ui.redraw()
    with ui.inside("INFO"):
        bpy.ops.info.select_all(action="SELECT")
        bpy.ops.info.report_copy()
    return bpy.context.window_manager.clipboard


def scenario(ui):
    bpy.data.orphans_purge()
    add_grid(size=12, cuts=4)
    add_light(Omni(location=(3, 0, 2), behaviors=[Flashing()]))
    select(add_light(Spot(name="Lamp", location=(0, 0, 4))))
    yield from panels.show_sidebar(ui)
    path, whole = str(ui.folder / "scene.blend"), snapshot()
    bpy.ops.wm.save_as_mainfile(filepath=path)
    yield from ui.until(lambda: warm_up.is_done(rays=True), 400)
    advance, jobs.Job._advance = jobs.Job._advance, stall
    for x in (1, 2):
        bpy.data.objects["Lamp"].location.x = x
        with ui.inside():
            bpy.ops.ed.undo_push()

    # Keys do nothing meanwhile, and no second job starts.
    yield from start_bake(ui)
    yield from ui.press("Z", ctrl=True)
    yield from ui.press("DEL")
    yield from ui.screenshot("bake_running")
    try:
        refused = bpy.ops.drm_lights.refine()
    except RuntimeError as error:
        refused = str(error)
    assert "Bake DRM Lights is still running" in refused

    # Scripts and other add-ons can still undo and load.
    for step, x in ((bpy.ops.ed.undo, 1), (bpy.ops.ed.redo, 2)):
        if not jobs.running():
            yield from start_bake(ui)
        with ui.inside():
            step()
        yield from ended(ui)
        assert (snapshot(), bpy.data.objects["Lamp"].location.x) == (whole, x)
    said = yield from reports(ui)
    for cause in ("Undo", "Redo"):
        assert f"Bake DRM Lights was canceled by {cause}; nothing was changed" in said

    yield from start_bake(ui)
    bpy.ops.wm.read_homefile(app_template="")
    yield from ended(ui)
    assert "Lamp" not in bpy.data.objects
    bpy.ops.wm.open_mainfile(filepath=path)
    yield from start_bake(ui)
    bpy.ops.wm.revert_mainfile()
    yield from ended(ui)
    assert snapshot() == whole

    # An edit that was pending in Edit Mode is kept, and so is the mode.
    select(bpy.data.objects["Ground"])
    with ui.inside():
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.primitive_plane_add()
    yield from start_bake(ui)
    yield from ui.press("ESC")
    yield from ended(ui)
    assert bpy.context.view_layer.objects.active.mode == "EDIT"
    with ui.inside():
        bpy.ops.object.mode_set(mode="OBJECT")
    assert len(bpy.data.objects["Ground"].data.vertices) == 25 + 4
    whole = snapshot()

    # Another window takes no input either, except Esc, and may be closed.
    with ui.inside():
        bpy.ops.wm.window_new()
    yield from ui.redraw(5)
    other = bpy.context.window_manager.windows[1]
    yield from start_bake(ui)
    for kind in ("MOUSEMOVE", "DEL", "ESC"):
        assert jobs.running() and "Ground" in bpy.data.objects
        value = "NOTHING" if kind == "MOUSEMOVE" else "PRESS"
        other.event_simulate(kind, value, x=other.width // 2, y=other.height // 2)
        yield from ui.redraw()
    yield from ended(ui)
    assert snapshot() == whole
    yield from start_bake(ui)
    with bpy.context.temp_override(window=other):
        bpy.ops.wm.window_close()
    yield from ui.redraw()

    addon_utils.disable(EXTENSION, default_set=True)
    yield from ui.hover(ui.center())
    yield from ended(ui)
    addon_utils.enable(EXTENSION, default_set=True)
    assert snapshot() == whole

    jobs.Job._advance = advance
    with ui.inside():
        bpy.ops.drm_lights.bake("INVOKE_DEFAULT", True)
    yield from ended(ui)
    assert "drm_light" in bpy.data.objects["Ground"].data.attributes
