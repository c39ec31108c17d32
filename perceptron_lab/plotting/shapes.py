"""SVG elements. All text enters SVG and HTML through `escape_text`."""

import html
from collections.abc import Iterable

type Pixel = tuple[float, float]

INK, GRID, GREY, RED, PURPLE, TEAL = (
    "#1c2128",
    "#d5d9de",
    "#66707c",
    "#c4161c",
    "#6b2fb3",
    "#00796b",
)
CLASS_COLORS = "#0062a3", "#c85a00"
CLASS_PATHS = "M-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0", "M0-1.4l1.25 2.2h-2.5z"  # of radius 1


def escape_text(text: str) -> str:
    """Escape text for an element or an attribute. The result is ASCII, so it needs no charset."""
    return html.escape(text).encode("ascii", "xmlcharrefreplace").decode()


def render_element(tag: str, *children: str, **attributes: object) -> str:
    """Render an element around markup. `font_size` becomes font-size, and `class_` class."""
    markup = f"<{tag}"
    for name, value in attributes.items():
        text = f"{value:.1f}" if isinstance(value, float) else escape_text(str(value))
        markup += f' {name.strip("_").replace("_", "-")}="{text}"'
    return f"{markup}>{''.join(children)}</{tag}>\n" if children else f"{markup}/>\n"


def format_points(pixels: Iterable[Pixel]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels)


def draw_text(x: float, y: float, text: str, anchor: str = "start", **attributes: object) -> str:
    """Draw text, which stays text whatever it contains."""
    return render_element("text", escape_text(text), x=x, y=y, text_anchor=anchor, **attributes)


def draw_line(points: str, color: str, width: float = 1, **attributes: object) -> str:
    return render_element(
        "polyline",
        points=points,
        fill="none",
        stroke=color,
        stroke_width=width,
        stroke_linejoin="round",
        **attributes,
    )


def draw_marker(x: float, y: float, label: int, size: float, **attributes: object) -> str:
    """Draw a disc for class 0, or a triangle for class 1."""
    transform = f"translate({x} {y}) scale({size})"
    return render_element(
        "path", d=CLASS_PATHS[label], fill=CLASS_COLORS[label], transform=transform, **attributes
    )


def draw_ring(x: float, y: float, size: float, color: str = RED) -> str:
    """Draw the mark of a misclassified sample."""
    return render_element(
        "circle", cx=x, cy=y, r=size, fill="none", stroke=color, stroke_width=min(size / 5, 3)
    )


def draw_diamond(x: float, y: float, size: float) -> str:
    return draw_box(x, y, 0.7 * size, TEAL, transform=f"rotate(45 {x} {y})")


def draw_box(x: float, y: float, size: float, color: str = PURPLE, **attributes: object) -> str:
    return render_element(
        "rect",
        x=x - size,
        y=y - size,
        width=2 * size,
        height=2 * size,
        fill="none",
        stroke=color,
        stroke_width=2,
        **attributes,
    )


def translate(x: float, y: float, *children: str) -> str:
    return render_element("g", *children, transform=f"translate({x} {y})")
