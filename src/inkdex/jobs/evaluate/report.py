"""One HTML file that needs nothing else: figures, curves, confusions and the worst cases."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib import resources
from string import Template

import numpy as np

from inkdex.jobs.evaluate.figures import Figures, average_precision, precisions
from inkdex.jobs.evaluate.trials import Detections, Trial
from inkdex.matching.ranking import Hit
from inkdex.pixels import Floats, Pixels, shrink, to_gray, to_png

WORST, HITS_SHOWN = 6, 6
MOST_IDENTITIES = 40  # rows of a confusion matrix, the most confused first
COLOURS = ("#1f66d0", "#d1352b")
TITLES = {
    "map": "MAP",
    "map_unseen": "MAP, unseen",
    "r_precision": "R-precision",
    "precision": "Precision",
    "recall": "Recall",
    "f_top10": "F, top 10",
    "false_acceptance": "False acceptance",
    "false_rejection": "False rejection",
    "recognition_rate": "Recognition rate",
    "detection_ap": "Detection AP",
}


@dataclass(frozen=True)
class Outcome:
    figures: Figures
    trials: Sequence[Trial]
    detections: Detections | None


def render(title: str, outcomes: Sequence[Outcome], picture: Callable[[Hit], Pixels]) -> str:
    page = Template(resources.files(__package__).joinpath("report.html").read_text("utf-8"))
    return page.substitute(
        title=escape(title), body="".join(_section(outcome, picture) for outcome in outcomes)
    )


def _section(outcome: Outcome, picture: Callable[[Hit], Pixels]) -> str:
    figures, trials = outcome.figures, outcome.trials
    cards = "".join(
        f"<div><dt>{title}</dt><dd>{value:.4f}</dd></div>"
        for key, title in TITLES.items()
        if (value := getattr(figures, key)) is not None
    )
    charts = _retrieval_charts(trials) if trials else ""
    if outcome.detections and outcome.detections.wanted:
        charts += _precision_chart("Detection", outcome.detections.right, outcome.detections.wanted)
    html = f"<h2>{(figures.kind or 'mark').title()}s <small>{figures.queries} queries</small></h2>"
    html += f"<dl>{cards}</dl><div class=charts>{charts}</div>"
    if trials:
        worst = sorted(trials, key=lambda trial: average_precision(trial.right, trial.wanted))[
            :WORST
        ]
        html += f"<h3>What each query's best match was</h3>{_confusion(trials)}"
        html += "<h3>Worst queries</h3>" + "".join(_case(trial, picture) for trial in worst)
    return html


def _retrieval_charts(trials: Sequence[Trial]) -> str:
    scores = np.array([hit.score for trial in trials for hit in trial.hits])
    right = np.array([right for trial in trials for right in trial.right], bool)
    wanted, unwanted = sum(t.wanted for t in trials), sum(t.unwanted for t in trials)
    limits = np.linspace(0, 1, 101)
    true, false = ((scores[which, None] >= limits).sum(axis=0) for which in (right, ~right))
    errors = {
        "false rejection": (limits, 1 - true / wanted),
        "false acceptance": (limits, false / max(1, unwanted)),
    }
    ranked = right[np.argsort(-scores)].tolist()
    return _precision_chart("Search, all queries pooled", ranked, wanted) + _chart(
        "Errors", "least score", errors
    )


def _precision_chart(title: str, right: Sequence[bool], wanted: int) -> str:
    steps = np.flatnonzero(right)
    return _chart(
        title, "recall", {"precision": (np.cumsum(right)[steps] / wanted, precisions(right)[steps])}
    )


def _chart(title: str, across: str, lines: Mapping[str, tuple[Floats, Floats]]) -> str:
    """Both axes run from 0 to 1."""
    svg = ""
    for tick in np.linspace(0, 1, 6):
        x, y = 240 * tick, 200 * (1 - tick)
        svg += f'<path d="M0 {y:.0f}H240M{x:.0f} 0V200" stroke="#e1e3e8"/>'
        svg += f'<text x="-24" y="{y + 4:.0f}">{tick:.1f}</text>'
        svg += f'<text x="{x - 8:.0f}" y="216">{tick:.1f}</text>'
    for place, (name, (xs, ys)) in enumerate(lines.items()):
        points = " ".join(f"{240 * x:.1f},{200 * (1 - y):.1f}" for x, y in zip(xs, ys, strict=True))
        svg += (
            f'<polyline points="{points}" fill="none" stroke="{COLOURS[place]}" stroke-width="2"/>'
        )
        svg += f'<text x="{110 * place}" y="-8" fill="{COLOURS[place]}">{name}</text>'
    svg += f'<text x="120" y="234" text-anchor="middle">{across}</text>'
    return (
        f"<figure><figcaption>{title}</figcaption>"
        f'<svg viewBox="-30 -24 285 264" role="img">{svg}</svg></figure>'
    )


def _confusion(trials: Sequence[Trial]) -> str:
    counts = Counter((trial.label.identity, trial.taken_for or "(no match)") for trial in trials)
    errors = Counter(
        trial.label.identity for trial in trials if trial.taken_for != trial.label.identity
    )
    truths = sorted(
        sorted({truth for truth, _ in counts}, key=lambda t: (-errors[t], t))[:MOST_IDENTITIES]
    )
    answers = truths + sorted({answer for truth, answer in counts if truth in truths} - set(truths))

    def cells(truth: str) -> Iterable[str]:
        for answer in answers:
            count = counts[truth, answer]
            yield (
                f"<td class={'right' if truth == answer else 'wrong'}>{count}</td>"
                if count
                else "<td></td>"
            )

    head = "".join(f"<th><span>{escape(answer)}</span></th>" for answer in answers)
    rows = "".join(f"<tr><th>{escape(truth)}</th>{''.join(cells(truth))}</tr>" for truth in truths)
    return f"<div class=wide><table><tr><th></th>{head}</tr>{rows}</table></div>"


def _case(trial: Trial, picture: Callable[[Hit], Pixels]) -> str:
    caption = f"{trial.label.identity}, AP {average_precision(trial.right, trial.wanted):.2f}"
    tiles = [_tile(trial.crop, f"{trial.label.path.name}: {caption}", "query")]
    for hit, right in zip(trial.hits[:HITS_SHOWN], trial.right, strict=False):
        verdict = "right" if right else "wrong"
        tiles.append(_tile(picture(hit), f"{hit.path.name}: {verdict}, {hit.score:.2f}", verdict))
    return f"<div class=case>{''.join(tiles)}</div>"


def _tile(picture: Pixels, caption: str, style: str) -> str:
    source = "data:image/png;base64," + b64encode(to_png(to_gray(shrink(picture, 200)))).decode()
    return (
        f'<figure><img class={style} alt="" src="{source}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )
