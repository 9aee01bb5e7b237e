"""Telling how a batch goes: a line for each file, a summary, and the JSON report."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from ...core.files import write_text
from ...core.wording import counted, listed
from ..console import log, warn
from ..notes import show_notes
from .tasks import Outcome, Task

REPORT_FORMAT = "drm-lights-report"
REPORT_VERSION = 1


class Progress:
    def __init__(self, tasks: Sequence[Task], up_to_date: set[Task], is_batch: bool) -> None:
        self.outcomes = {
            task: Outcome("up_to_date" if task in up_to_date else "unfinished") for task in tasks
        }
        self.pending = [task for task in tasks if task not in up_to_date]
        self._is_batch, self._done, self._started = is_batch, 0, time.perf_counter()
        if is_batch and self.pending:
            log.info("Baking %s", counted(len(self.pending), "scene"))

    def add(self, task: Task, outcome: Outcome) -> None:
        self.outcomes[task] = outcome
        self._done += 1
        if self._is_batch:
            total = len(self.pending)
            left = timedelta(seconds=round(self._seconds() * (total - self._done) / self._done))
            ending = f", about {left} left" if left else ""
            log.info("[%d/%d] %s: %s%s", self._done, total, task.source, outcome.status, ending)
        if outcome.error:
            log.error("error: %s", outcome.error)
        if outcome.report:
            warn(task.source, outcome.report.problems())
        show_notes(task.output, outcome.notes)

    def failed(self) -> list[str]:
        return [str(task.source) for task, done in self.outcomes.items() if done.status == "failed"]

    def summary(self) -> list[str]:
        if not self._is_batch:
            ((task, outcome),) = self.outcomes.items()
            if report := outcome.report:
                return [*report.changes(), report.summary(), f"Wrote {task.output}"]
            return [] if self.pending else [f"{task.output} is up to date"]
        counts = ", ".join(
            f"{count:,} {status.replace('_', ' ')}"
            for status, count in self._counts().items()
            if count
        )
        lines = [f"{counted(len(self.outcomes), 'scene')} in {self._seconds():.1f} s: {counts}"]
        return lines + [f"Failed: {listed(self.failed())}"] * bool(self.failed())

    def write_report(self, path: Path, settings: dict[str, Any]) -> None:
        files = [
            {
                "source": str(task.source),
                "output": str(task.output),
                "status": outcome.status,
                "error": outcome.error,
                "seconds": round(outcome.seconds, 3),
                "bake": outcome.report and asdict(outcome.report),
                "notes": outcome.notes,
            }
            for task, outcome in self.outcomes.items()
        ]
        head = {"format": REPORT_FORMAT, "version": REPORT_VERSION}
        totals = {"seconds": round(self._seconds(), 3), "counts": self._counts()}
        write_text(path, json.dumps(head | settings | totals | {"files": files}, indent=2) + "\n")

    def _counts(self) -> dict[str, int]:
        counts = Counter[str](outcome.status for outcome in self.outcomes.values())
        return {name: counts[name] for name in ("baked", "up_to_date", "failed", "unfinished")}

    def _seconds(self) -> float:
        return time.perf_counter() - self._started
