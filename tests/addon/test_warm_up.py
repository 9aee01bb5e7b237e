import subprocess
import sys
from pathlib import Path

WORK_AFTER_WARM_UP = """
import gc, time, bpy, numba, drm_lights
from drm_lights.addon.ui import warm_up
from support.scenes import add_box, add_grid, add_light, add_object

def loaded():
    kernels = (k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher)
    ours = (k for k in kernels if k.targetoptions.get("nogil"))
    return {(k.__name__, str(s)) for k in ours for s in k.signatures}

drm_lights.register()
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
add_grid(size=20, cuts=4), add_box(location=(2, 0, 1))
add_box(size=(0.2,) * 3, location=(0, 0, 5))
add_light(drm_lights.Spot(location=(0, 0, 5), ambient_color=(0.1, 0.1, 0.1)))
add_light(drm_lights.Omni(location=(0, 0, 3), behaviors=[drm_lights.Flashing()]))
scene = bpy.context.scene
scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 30))
scene.render.resolution_percentage = 2
for rays in (False, True):
    while not warm_up.is_done(rays):
        time.sleep(0.05)
    before = loaded()
    bpy.ops.drm_lights.bake(shadows=rays, ambient_occlusion=rays, refine=rays, refine_budget=50)
    if rays:
        bpy.ops.drm_lights.render(filepath=OUTPUT)
    assert before and loaded() == before, loaded() - before
"""


def test_no_kernel_is_left_for_the_interface_to_compile(tmp_path):
    script = f"OUTPUT = {str(tmp_path / 'a.png')!r}" + WORK_AFTER_WARM_UP
    tests = Path(__file__).parents[1]
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tests, capture_output=True, text=True
    )
    assert (result.returncode, "Traceback" in result.stderr) == (0, False), result.stderr
