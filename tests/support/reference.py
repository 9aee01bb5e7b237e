"""A second route to every light's value: float64 angles and rays, one light at a time."""

import numpy as np

from drm_lights import BlendDirectional, Infinite, Omni, Source, Spot, Volume, VrmlSpot
from drm_lights import PyramidDirectional as Pyramid


def reference(light, points, normals):
    """The diffuse and ambient light, and the signal."""
    forward = np.array(light.direction) / np.linalg.norm(light.direction)
    across = np.cross(forward, light.vertical_axis)
    across /= np.linalg.norm(across)
    offsets = points - light.location
    if isinstance(light, Infinite):
        offsets = np.broadcast_to(forward, points.shape)
    local = offsets @ np.column_stack([across, np.cross(across, forward), forward])
    d = np.linalg.norm(offsets, axis=1)
    facing = np.maximum(-(offsets * normals).sum(1) / d / np.linalg.norm(normals, axis=1), 0)
    if isinstance(light, Source):
        color = light.ambient_color + np.outer(facing, light.diffuse_color)
        return color * (light.intensity * _strength(light, local, d))[:, None], 0 * color
    seen = _seen(light, local, d) * (d <= (light.light_extinguishing_range or np.inf))[:, None]
    return seen * facing[:, None] * light.illuminates, seen


def _angles(light, local):
    x, y, z = local.T
    vertical = np.arctan2(y, z)
    if light.lobe.horizontal_width > 180:
        vertical = np.arcsin(y / np.linalg.norm(local, axis=1))
    return np.abs(np.degrees([np.arctan2(x, z), vertical]))


def _off_axis(local):
    return np.degrees(np.arccos(local[:, 2] / np.linalg.norm(local, axis=1)))


def _in_ellipse(light, local):
    """The off-axis angle over the polar radius of the ellipse."""
    a, b = light.lobe.horizontal_width / 2, light.lobe.vertical_width / 2
    roll = np.arctan2(local[:, 1], local[:, 0])
    return _off_axis(local) * np.hypot(b * np.cos(roll), a * np.sin(roll)) / (a * b)


def _strength(light, local, d):
    if isinstance(light, Infinite):
        return np.ones(len(d))
    factors = [
        getattr(light, f"{n}_attenuation_factor") for n in ("quadratic", "linear", "constant")
    ]
    strength = (d <= light.radius) / np.maximum(np.polyval(factors, d), light.clamp_attenuation)
    if isinstance(light, Spot):
        rates = np.array([[light.horizontal_drop_off_rate], [light.vertical_drop_off_rate]])
        shares = np.clip(1 - _angles(light, local) * rates, 0, 1)
        return strength * shares.prod(axis=0) * (_in_ellipse(light, local) < 1)
    if isinstance(light, VrmlSpot):
        inner = min(light.beam_width, light.cut_off_angle - 1e-9)
        ramp = np.interp(_off_axis(local), [inner, light.cut_off_angle], [1, 0])
        return strength * ramp**light.fall_off
    return strength


def _reach(light, local, d):
    if isinstance(light, Volume):
        return d / _distance_to_boundary(light, local / d[:, None])
    if isinstance(light, Pyramid | BlendDirectional):
        widths = np.array([[light.lobe.horizontal_width], [light.lobe.vertical_width]])
        return (2 * _angles(light, local) / widths).max(axis=0)
    return _in_ellipse(light, local)


def _distance_to_boundary(light, rays):
    """By bisection on whether a point of the ray is inside the solid."""
    near, far = np.zeros(len(rays)), np.full(len(rays), np.linalg.norm(light.size))
    for _ in range(50):
        middle = (near + far) / 2
        x, y, z = ((2 * rays * middle[:, None] / light.size) ** 2).T
        inside = {
            "sphere": x + y + z < 1,
            "box": (x < 1) & (y < 1) & (z < 1),
            "cylinder": (x + z < 1) & (y < 1),
        }[light.shape]
        near, far = np.where(inside, middle, near), np.where(inside, far, middle)
    return near


def _seen(light, local, d):
    def full(color):
        return np.multiply(color.color, color.intensity_level)

    seen = np.zeros((len(d), 3))
    if isinstance(light, Omni):
        return seen + full(light.primary)
    reach, plane = _reach(light, local, d), np.degrees(np.arctan2(local[:, 1], local[:, 2]))
    inside = reach < 1
    if isinstance(light, BlendDirectional):
        planes = [light.lower_plane_angular_offset, light.upper_plane_angular_offset]
        ends = np.transpose([full(light.secondary or light.primary), full(light.primary)])
        return np.transpose([np.interp(plane, planes, end) for end in ends]) * inside[:, None]
    minimum = light.minimum_color_intensity
    if minimum > 0:
        seen[:] = np.multiply(light.primary.color, minimum)
    elif light.secondary:
        seen[:] = full(light.secondary)
    sections = [(inside, light.primary)]
    if getattr(light, "has_plane", False) and light.secondary:
        sections.append((inside & (plane < light.plane_angular_offset), light.secondary))
    for where, color in sections:
        edge = color.intensity_level if light.use_full_intensity else minimum
        seen[where] = np.outer(
            np.interp(reach[where], [0, 1], [color.intensity_level, edge]), color.color
        )
    return seen * ~(light.invisible_behind & (local[:, 2] < 0))[:, None]
