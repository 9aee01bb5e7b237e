"""What a bake did, and what it left out."""

from collections import defaultdict
from dataclasses import dataclass, field

from ..wording import counted, listed


@dataclass
class BakeReport:
    lamps: int = 0
    values: int = 0
    """The number of points and corners that were lit."""
    seconds: float = 0.0
    attributes: list[str] = field(default_factory=list)
    baked: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason for each object that was left out."""
    generated: list[str] = field(default_factory=list)
    made_single_user: list[str] = field(default_factory=list)
    made_local: list[str] = field(default_factory=list)
    clipped: int = 0
    """The number of color channels that were over 1 and could not stay so."""
    warnings: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return (
            f"Baked {counted(self.lamps, 'light')} onto {counted(len(self.baked), 'object')} "
            f"({counted(self.values, 'value')}) in {self.seconds:.2f} s: "
            f"{', '.join(self.attributes)}"
        )

    def changes(self) -> list[str]:
        """What the bake did to the scene besides writing colors."""
        kinds = {
            "Generated": self.generated,
            "Made single-user": self.made_single_user,
            "Made local": self.made_local,
        }
        return [f"{kind}: {listed(names)}" for kind, names in kinds.items() if names]

    def problems(self) -> list[str]:
        by_reason = defaultdict(list)
        for name, reason in self.skipped.items():
            by_reason[reason].append(name)
        lines = [f"Skipped {listed(names)}: {reason}" for reason, names in by_reason.items()]
        if self.clipped:
            lines.append(f"Clipped {counted(self.clipped, 'value')} at 1; try a lower exposure")
        return lines + self.warnings
