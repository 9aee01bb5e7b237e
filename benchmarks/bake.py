"""The whole bake operator beside stock Blender, on a terrain of a million vertices."""

import tracemalloc

import bpy
import numpy as np
import peers
import scenes
from timing import machine, seconds

from drm_lights.addon.scene import arrays, bindings


def start_afresh() -> None:
    """No layer to reuse, no light remembered, and a scene that is evaluated, as on screen."""
    bpy.ops.drm_lights.clear_bake()
    bindings.forget()
    bpy.context.view_layer.update()


def copy_only(mesh: bpy.types.Mesh) -> None:
    """The floor for any bake from Python: read positions and normals, and write colors."""
    arrays.positions(mesh)
    arrays.read(mesh.vertex_normals, "vector", 3)
    layer = mesh.attributes.new("floor", "FLOAT_COLOR", "POINT")
    layer.data.foreach_set("color", np.ones(4 * len(mesh.vertices), np.float32))
    mesh.attributes.remove(layer)


def compare(stage: scenes.Stage) -> dict[str, str]:
    mesh = stage.terrain.data
    bpy.ops.drm_lights.bake()
    ours = seconds(bpy.ops.drm_lights.bake, 9, before=start_afresh)
    tracemalloc.start()
    bpy.ops.drm_lights.bake()
    peak = tracemalloc.get_traced_memory()[1] / len(mesh.vertices)
    tracemalloc.stop()
    baked = arrays.read(mesh.attributes["drm_light"].data, "color", 4)[:, :3]
    floor = seconds(lambda: copy_only(mesh))

    modifier = peers.node_loop(stage)
    nodes = seconds(lambda: peers.run_node_loop(stage), 3)
    summed = arrays.attribute(peers.run_node_loop(stage), "nodes", "vector", 3)
    differing = np.count_nonzero((np.abs(summed - baked) > 1e-4 * np.maximum(baked, 1)).any(axis=1))
    # Only a vertex right on the edge of a cone may fall on the other side of it.
    assert baked.any() and differing < 1e-5 * len(baked), f"{differing} vertices differ"
    stage.terrain.modifiers.remove(modifier)

    peers.prepare_cycles(stage)
    cycles = seconds(lambda: peers.run_cycles(stage), 1)
    return {
        "DRM Lights": f"{ours:.3f} s",
        "Geometry Nodes loop": f"{nodes:.2f} s ({nodes / ours:.1f}x)",
        "Cycles, 1 sample": f"{cycles:.1f} s ({cycles / ours:.0f}x)",
        "Floor": f"{floor:.3f} s",
        "Vertices that differ": str(differing),
        "Extra bytes a vertex": f"{peak:.0f}",
    }


if __name__ == "__main__":
    results = {build.__name__: compare(build()) for build in (scenes.hall, scenes.town)}
    print(f"\n{machine()}\n\n| | {' | '.join(results)} |\n|---|---|---|")
    for row in results["hall"]:
        print(f"| {row} | {' | '.join(result[row] for result in results.values())} |")
