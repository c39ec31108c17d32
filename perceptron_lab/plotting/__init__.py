"""Draw a figure as text, as an SVG slide or as an HTML replay: `plot`."""
