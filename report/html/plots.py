"""Small plots, as inline SVG."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, isfinite, log10

from pacproof.report.html.markup import Content, Markup, tag

# A phone shows this at about its own size, so the labels stay legible.
WIDTH, HEIGHT = 380, 250
RIGHT, TOP, BOTTOM = 18, 22, 38
TICKS = 5

COLOURS = tuple(f"c{number}" for number in range(8))  # classes of page.css; more cannot be told apart


def short(value: float) -> str:
    """2.5M, and 0.025."""
    unit, sign = next(
        ((unit, sign) for unit, sign in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if abs(value) >= unit), (1, "")
    )
    return f"{value / unit:.4g}{sign}".replace("-", "−")


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @staticmethod
    def over(
        title: str, values: Iterable[float], *, whole: bool = False, label: Callable[[float], str] = short
    ) -> "Axis":
        """Ticks at 1, 2 or 5 times a power of ten; with `whole`, at whole numbers."""
        finite = [value for value in values if isfinite(value)] or [0]
        low, high = min(finite), max(finite)
        high = high if high > low else low + 1
        rough = max((high - low) / TICKS, whole)
        step = next(each for factor in (1, 2, 5, 10) if (each := factor * 10.0 ** floor(log10(rough))) >= rough)
        ticks = [step * count for count in range(ceil(low / step), floor(high / step) + 1)]
        return Axis(title, low, high, [(tick, label(tick)) for tick in ticks])

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)


class Plot:
    """Each mark takes a `style`: classes of page.css, as in "c0.dashed". Those that are named go in the legend."""

    def __init__(self, x: Axis, y: Axis, *, left: int = 52, height: int = HEIGHT) -> None:
        self.x, self.y, self.left, self.height = x, y, left, height
        self._marks: list[Markup] = []
        self._legend: dict[str, Markup] = {}

    def line(self, xs: Iterable[float], ys: Iterable[float], style: str, name: str = "") -> None:
        self._add(f"line.{style}", "M" + self._points(xs, ys), "M0 6h22", name)

    def band(self, xs: Sequence[float], lows: Sequence[float], highs: Sequence[float], style: str, name: str) -> None:
        outline = self._points([*xs, *reversed(xs)], [*lows, *reversed(highs)])
        self._add(f"band.{style}", f"M{outline}z", "M0 1h22v10H0z", name)

    def dots(self, xs: Iterable[float], ys: Iterable[float], style: str, name: str = "") -> None:
        shape = "m0-5l5 5-5 5-5-5z" if "hollow" in style else "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"
        path = "".join(f"M{point}{shape}" for point in self._points(xs, ys).split())
        self._add(f"dots.{style}", path, f"M11 6{shape}", name)

    def figure(self, title: str, caption: Content = None) -> Markup:
        bottom, right = self.height - BOTTOM, WIDTH - RIGHT
        xs = [(self._across(tick), label) for tick, label in self.x.ticks]
        ys = [(self._down(tick), label) for tick, label in self.y.ticks]
        picture = tag(
            "svg.plot",
            tag("path.grid", d="".join(f"M{self.left} {y:.1f}H{right}" for y, _ in ys)),
            tag("path.axis", d=f"M{self.left} {bottom}H{right}" + "".join(f"M{x:.1f} {bottom}v4" for x, _ in xs)),
            (tag("text.middle", label, x=x, y=bottom + 17) for x, label in xs),
            (tag("text.end", label, x=self.left - 7, y=y + 4) for y, label in ys),
            tag("text.end", self.x.title, x=right, y=self.height - 4),
            tag("text", self.y.title, x=0, y=11),
            self._marks,
            viewBox=f"0 0 {WIDTH} {self.height}",
            role="img",
            aria_label=title,
        )
        legend = tag("p.legend", (tag("span", key, " ", name) for name, key in self._legend.items()))
        return tag("figure", tag("h3", title), picture, tag("figcaption", legend, caption))

    def _add(self, style: str, path: str, key: str, name: str) -> None:
        self._marks.append(tag(f"path.{style}", tag("title", name) if name else None, d=path))
        if name:
            self._legend[name] = tag("svg.key", tag(f"path.{style}", d=key), viewBox="0 0 22 12", aria_hidden="true")

    def _points(self, xs: Iterable[float], ys: Iterable[float]) -> str:
        points = ((x, y) for x, y in zip(xs, ys, strict=True) if isfinite(y))
        return " ".join(f"{self._across(x):.1f},{self._down(y):.1f}" for x, y in points)

    def _across(self, x: float) -> float:
        return self.left + self.x.share(x) * (WIDTH - self.left - RIGHT)

    def _down(self, y: float) -> float:
        return self.height - BOTTOM - self.y.share(y) * (self.height - TOP - BOTTOM)
