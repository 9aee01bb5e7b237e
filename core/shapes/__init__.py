"""What lights look like in a viewport, in their own frame: across, up and forward.

Only `sampling` needs numba.
"""
