"""A batch from start to end."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from .cluster import bake_on_cluster
from .ledger import Ledger
from .pool import Results, bake_in_pool
from .progress import Progress
from .tasks import Settings, Task, perform


@dataclass
class Batch:
    tasks: Sequence[Task]
    settings: Settings
    ledger: Ledger | None
    into_folder: bool
    resume: bool
    jobs: int | None
    timeout: float | None
    scheduler: str | None
    lights_file: Path | None
    report_file: Path | None

    def run(self) -> bool:
        """Whether every file is done. However this ends, the report says how far it got."""
        progress = Progress(self.tasks, self._up_to_date(), self.into_folder)
        self._report(progress)  # a report that cannot be written should not show only at the end
        try:
            with closing(self._bake(progress.pending)) as results:
                for task, outcome in results:
                    progress.add(task, outcome)
                    if self.ledger and outcome.status == "baked":
                        self.ledger.record(task, self.settings.digest, outcome.stamps)
        finally:
            self._report(progress)
            for line in progress.summary():
                print(line)
        return not progress.failed()

    def _up_to_date(self) -> set[Task]:
        if not (self.resume and self.ledger):
            return set()
        return {t for t in self.tasks if self.ledger.is_up_to_date(t, self.settings.digest)}

    def _bake(self, tasks: Sequence[Task]) -> Results:
        if not tasks:
            return
        if self.scheduler:
            yield from bake_on_cluster(tasks, self.settings, self.scheduler, self.timeout)
        elif self.into_folder or self.timeout:
            yield from bake_in_pool(tasks, self.settings, self.jobs, self.timeout)
        else:
            yield tasks[0], perform(tasks[0], self.settings)

    def _report(self, progress: Progress) -> None:
        if self.report_file:
            lights = {"lights": self.lights_file and str(self.lights_file)}
            progress.write_report(self.report_file, lights | self.settings.to_json())
