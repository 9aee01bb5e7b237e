"""Building node trees in code."""

from typing import Any

from bpy.types import NodeSocket, NodeTree


def add_node(tree: NodeTree, kind: str, *inputs: Any, **settings: Any) -> Any:
    """Add a node and return its outputs. An input is a socket, a value, or None to skip it."""
    node = tree.nodes.new(kind)
    node.location = (200 * len(tree.nodes), 0)
    for name, value in settings.items():
        setattr(node, name, value)
    sockets = [socket for socket in node.inputs if socket.enabled]
    for socket, value in zip(sockets, inputs, strict=False):
        if isinstance(value, NodeSocket):
            tree.links.new(value, socket)
        elif value is not None:
            socket.default_value = value
    return node.outputs
