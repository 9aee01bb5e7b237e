"""`python -m drm_lights` is the `drm-lights` command."""

import sys

from .cli import main

sys.exit(main())
