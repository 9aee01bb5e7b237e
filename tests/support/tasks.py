"""`tools/run.py`, with this environment in place of the one that it would download."""

import runpy
import sys

from support.extension import PROJECT


def run_task(*arguments):
    main = runpy.run_path(str(PROJECT / "tools" / "run.py"))["main"]
    return main(list(map(str, arguments)), lambda blenders: sys.executable)
