"""Precision-recall curves as SVG, which stands alone or inside a page."""

from collections.abc import Sequence
from html import escape

from agrisearch.errors import Language, localise
from agrisearch.evaluation.scores import Evaluation

# Okabe and Ito's colours, with dashes, so that curves that coincide or are printed in grey can be told apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_DASHES = ("none", "9 5", "2 5", "12 4 2 4", "5 9", "16 12", "1 3")
_LEFT, _TOP, _WIDTH, _HEIGHT, _LINE = 56, 14, 440, 280, 22


def _x(recall: float) -> float:
    return round(_LEFT + recall * _WIDTH, 1)


def _y(precision: float) -> float:
    return round(_TOP + (1 - precision) * _HEIGHT, 1)


def _axes(language: Language | None) -> str:
    grid = "".join(
        f'<path d="M{_x(0)} {_y(at)}H{_x(1)}M{_x(at)} {_y(0)}V{_y(1)}" stroke="#e2e6e0"/>'
        f'<text x="{_x(0) - 8}" y="{_y(at) + 4}" text-anchor="end">{at:.1f}</text>'
        f'<text x="{_x(at)}" y="{_y(0) + 18}" text-anchor="middle">{at:.1f}</text>'
        for at in (fifth / 5 for fifth in range(6))
    )
    recall, precision = localise("Recall", "查全率", language), localise("Precision", "查准率", language)
    return (
        f'{grid}<text x="{_x(0.5)}" y="{_y(0) + 38}" text-anchor="middle">{recall}</text>'
        f'<text transform="translate(16 {_y(0.5)}) rotate(-90)" text-anchor="middle">{precision}</text>'
    )


def curves_svg(evaluations: Sequence[Evaluation], language: Language | None = None) -> str:
    parts, legend = [_axes(language)], _y(0) + 40
    for number, evaluation in enumerate(evaluations):
        colour, dashes = _COLOURS[number % len(_COLOURS)], _DASHES[number % len(_DASHES)]
        pen = f'fill="none" stroke="{colour}" stroke-width="2.5" stroke-dasharray="{dashes}"'
        points = " ".join(f"{_x(recall)},{_y(precision)}" for recall, precision in evaluation.curve())
        legend += _LINE
        parts.append(
            f'<polyline points="{points}" {pen}/><path d="M{_LEFT} {legend - 4}h40" {pen}/>'
            f'<text x="{_LEFT + 48}" y="{legend}">{escape(evaluation.system)}</text>'
        )
    title = localise("Precision-recall curves", "查准率—查全率曲线", language)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_x(1) + 20} {legend + 12}" role="img" '
        f'font-family="sans-serif" font-size="13" fill="#333"><title>{title}</title>{"".join(parts)}</svg>'
    )
