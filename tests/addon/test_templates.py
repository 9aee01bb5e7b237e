from drm_lights import Positional
from support.scenes import add_light, add_mesh, scene_lights


def test_a_light_copied_to_vertices_shines_only_there(scene):
    posts = add_mesh("Posts", [(5, 0, 0), (9, 0, 0)], instance_type="VERTS")
    add_light(Positional()).parent = posts
    assert sorted(light.location for light in scene_lights()) == [(5, 0, 0), (9, 0, 0)]
