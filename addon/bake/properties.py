"""What a .blend file stores of bakes: their settings, and enough to replace or clear them."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.baking.options import BakeOptions
from ..scene import bindings


class DRM_BakeOptions(PropertyGroup):
    pass


DRM_BakeOptions.__annotations__ = bindings.declare([BakeOptions], options=set())


class DRM_BakeRecord(PropertyGroup):
    """The last bake to the attribute of this `name`. Both members hold JSON."""

    options: StringProperty()
    fingerprint: StringProperty()


class DRM_SceneBake(PropertyGroup):
    options: PointerProperty(type=DRM_BakeOptions)
    records: CollectionProperty(type=DRM_BakeRecord)


class DRM_ObjectBake(PropertyGroup):
    stands_in_for: StringProperty(
        description="On a generated object, the instance that it replaces"
    )
    vertex_count: IntProperty(description="On a generated object, the vertices that it was given")
    seal: IntProperty(description="On a generated object, a digest of how it was made")
    muted_instancer: BoolProperty(description="Generated objects replace its collection instance")
    switched: StringProperty(description="As JSON, what other settings were before it was muted")
    hidden_template: BoolProperty(description="Hidden from render while its instancer is muted")
    colors: PointerProperty(
        type=bpy.types.Object, description="Holds the colors that its last modifier stores"
    )


class DRM_BakedLayer(PropertyGroup):
    """Its `name` is that of a color attribute."""

    proof: StringProperty(description="Tells it from a later attribute of the same name")


class DRM_MeshBake(PropertyGroup):
    layers: CollectionProperty(type=DRM_BakedLayer, description="The attributes that bakes wrote")
    copied_from: StringProperty(description="The shared mesh that a bake made single-user")


CLASSES = (
    DRM_BakeOptions,
    DRM_BakeRecord,
    DRM_SceneBake,
    DRM_ObjectBake,
    DRM_BakedLayer,
    DRM_MeshBake,
)
PROPERTIES = (
    (bpy.types.Scene, "drm_bake", PointerProperty(type=DRM_SceneBake)),
    (bpy.types.Object, "drm_bake", PointerProperty(type=DRM_ObjectBake)),
    (bpy.types.Mesh, "drm_bake", PointerProperty(type=DRM_MeshBake)),
)
