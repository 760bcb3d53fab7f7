"""A race's outcome, and the table and the figure of many."""

import json
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from timing import Contender

HEADER = """\
| Work | Against | Their seconds | Our seconds | Speed-up | MB, ours / theirs | Result, ours / theirs |
|---|---|---|---|---|---|---|"""


@dataclass
class Row:
    """Each side has its runs on one thread and then, if it can use them, on all cores."""

    work: str
    peer: str
    theirs: list[list[float]]
    ours: list[list[float]]
    medians: list[list[float]]
    megabytes: list[float]
    result: str

    @staticmethod
    def of(work: str, peer: str, theirs: list[Contender], ours: list[Contender], result: str) -> "Row":
        medians = [[contender.seconds for contender in side] for side in (theirs, ours)]
        memory = [side[-1].megabytes for side in (ours, theirs)]
        return Row(work, peer, [c.times for c in theirs], [c.times for c in ours], medians, memory, result)

    def speed_up(self, threads: int) -> float:
        return self.medians[0][threads] / self.medians[1][threads]

    def markdown(self) -> str:
        def both(values: list[float], unit: str = "") -> str:
            return f"{values[-1]:.3g}{unit}" + (f" ({values[0]:.3g}{unit})" if len(values) > 1 else "")

        speed_ups = both([self.speed_up(0), self.speed_up(-1)][-len(self.ours) :], "×")
        memory = "{:.0f} / {:.0f}".format(*self.megabytes)
        cells = self.work, self.peer, *map(both, self.medians), speed_ups, memory, self.result
        return "| " + " | ".join(cells) + " |"


def draw(rows: list[Row], title: str) -> str:
    data = "\n".join(f'"{row.work} / {row.peer}" {row.speed_up(-1)} {row.speed_up(0)}' for row in rows)
    script = f"""
        set terminal svg size 860,{130 + 26 * len(rows)} font "DejaVu Sans,13" background "white" noenhanced
        set title "{title}"
        set xlabel "times as fast as the peer, whole process"
        set logscale x; set xrange [0.2:500]; set xtics (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500) nomirror
        set yrange [{len(rows) - 0.4}:-0.6]; set ytics scale 0; set grid xtics ytics linetype 1 linecolor "#e4e4e4"
        set border 3; set key below; set arrow from 1, graph 0 to 1, graph 1 nohead linecolor "#666666"
        $rows << END\n{data}\nEND
        plot $rows using 2:0:yticlabels(1) pointtype 7 linecolor "#0072b2" title "all cores", \\
             $rows using 3:0 pointtype 6 linecolor "#0072b2" title "one thread"
    """
    return subprocess.run(["gnuplot"], input=script, capture_output=True, text=True, check=True).stdout


def save(folder: Path, rows: list[Row], title: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "races.json").write_text(json.dumps({"title": title, "races": list(map(asdict, rows))}, indent=1))
    (folder / "races.md").write_text("\n".join([title, "", HEADER, *(row.markdown() for row in rows), ""]))
    if against_peers := [row for row in rows if not row.peer.startswith("ssvm")]:
        (folder / "races.svg").write_text(draw(against_peers, title))
