import subprocess
import threading
import time
from pathlib import Path

import pytest

from support.extension import PROJECT
from support.tools import require_tool

SCREENSHOTS = PROJECT / "output" / "screenshots"


@pytest.fixture
def window(blender, tmp_path):
    """Run a scenario in a real Blender window. Returns what Blender printed."""
    xvfb, grab = require_tool("Xvfb"), require_tool("import")

    def run(scenario, **environment):
        screen = [xvfb, "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
        with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            display = f":{int(server.stdout.readline())}"
            threading.Thread(
                target=_take_screenshots, args=(server, grab, display, tmp_path)
            ).start()
            try:
                result = blender.run(
                    *("--enable-event-simulate", "--window-geometry", 0, 0, 1400, 900),
                    *("--python", Path(__file__).with_name("driver.py"), "--", scenario, tmp_path),
                    DISPLAY=display,
                    **environment,
                )
            finally:
                server.terminate()
        printed = result.stdout + result.stderr
        # Blender exits with 0 even if a panel, a gizmo or a draw handler raises.
        assert "Traceback" not in printed, printed
        assert "SCENARIO PASSED" in printed, printed
        return printed

    return run


def _take_screenshots(server, grab, display, folder):
    """Blender's own screenshots are black on a virtual screen, so it asks for them by file."""
    while server.poll() is None:
        for request in folder.glob("*.screenshot"):
            SCREENSHOTS.mkdir(parents=True, exist_ok=True)
            picture = SCREENSHOTS / f"{request.stem}.png"
            subprocess.run([grab, "-display", display, "-window", "root", picture], check=False)
            request.unlink()
        time.sleep(0.05)
