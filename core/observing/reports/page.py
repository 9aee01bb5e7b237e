"""The report as one web page, which runs no script and loads nothing."""

from collections.abc import Iterator

from ..observation import Observation
from ..states import STATES, SWATCHES
from .plots import figures, text
from .tables import Report, Table, lamp_table, tally_table

_STYLE = """
:root { color-scheme: dark }
body { margin: 0 auto; padding: 1.5rem; max-width: 60rem; background: #12151c; color: #dfe3ea;
       font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 } h2 { font-size: 1.15rem; margin: 2rem 0 .5rem }
p, figcaption { color: #9aa4b5; margin: .3rem 0 } figcaption { font-size: .85rem }
figure { margin: 1rem 0; padding: 1rem; background: #0a0c11; border-radius: 8px }
svg { display: block; width: 100%; overflow: visible } line { stroke: #262c38 }
text { fill: #9aa4b5; font-size: 11px } text.name { fill: #dfe3ea; font-size: 12px }
polygon, circle { fill: var(--shown) }
.table { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: .2rem 1.4rem .2rem 0; text-align: left; border-bottom: 1px solid #262c38 }
th { color: #9aa4b5; font-weight: 500 } .number { text-align: right; white-space: nowrap }
i { display: inline-block; width: .7em; height: .7em; border-radius: 50%; margin-right: .4em;
    background: var(--shown) }
details { border-top: 1px solid #262c38; padding: .5rem 0 } summary { cursor: pointer }
b { display: inline-block; width: 3rem } .pass { color: #5fd38d } .fail { color: #ff7b72 }
""" + "".join(
    f".{state} {{ --shown: rgb{tuple(round(255 * part) for part in color)} }}\n"
    for state, color in SWATCHES.items()
)


def as_html(report: Report) -> Iterator[str]:
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{text(report.title)}: DRM Lights</title>\n<style>{_STYLE}</style></head>\n"
        f"<body><h1>{text(report.title)}</h1>\n"
    )
    if report.verdicts:
        yield f'<h2 class="{"pass" if report.passed else "fail"}">{report.score()}</h2>\n'
    for verdict in report.verdicts:
        word = "pass" if verdict.passed else "fail"
        yield (
            f"<details{'' if verdict.passed else ' open'}><summary>"
            f'<b class="{word}">{word.title()}</b>{text(verdict.name)}</summary>\n'
        )
        if verdict.failure:
            yield f'<p class="fail">{text(verdict.failure)}</p>\n'
        yield from _observation(verdict.observation)
        yield "</details>\n"
    if report.observation:
        yield "<h2>What the eye sees</h2>\n"
        yield from _observation(report.observation)
    yield "</body></html>\n"


def _observation(observation: Observation) -> Iterator[str]:
    yield f"<p>{text(observation)}</p>\n"
    yield from figures(observation)
    present = sorted(set(observation.spans.state.tolist()))
    yield f"<p>{' &emsp;'.join(_swatch(STATES[state]) for state in present)}</p>\n"
    yield _table(tally_table(observation))
    yield _table(lamp_table(observation))


def _table(table: Table) -> str:
    def row(cells: tuple[str, ...], tag: str) -> str:
        shown = [text(cell) for cell in cells]
        if tag == "td" and "Shows" in table.header:
            shown[table.header.index("Shows")] = _swatch(cells[table.header.index("Shows")])
        styles = [""] * table.words + [' class="number"'] * len(cells)
        pairs = zip(styles, shown, strict=False)
        return f"<tr>{''.join(f'<{tag}{style}>{cell}</{tag}>' for style, cell in pairs)}</tr>\n"

    rows = row(table.header, "th") + "".join(row(cells, "td") for cells in table.rows)
    return f'<div class="table"><table>\n{rows}</table><p>{table.note}</p></div>\n'


def _swatch(state: str) -> str:
    return f'<i class="{state}"></i>{state}'
