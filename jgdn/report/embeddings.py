"""The map of the sensors' embeddings."""

from collections.abc import Collection

import numpy as np
from jaxtyping import Float

from jgdn.detector.model_file import ModelContents
from jgdn.errors import InputError
from jgdn.report.figures import ALARM, FAINT, INK, PLAIN, Plot, shortened

_MOST_NAMED = 130
# t-SNE's time grows faster than the sensors, and a denser map shows no more.
_MOST_PLACED = 600
_NAME_CELLS = (10, 40)


def unit_embeddings(model: ModelContents) -> Float[np.ndarray, "sensor dim"] | None:
    """Their products are cosine similarities: for an ensemble, the mean of the members'."""
    if (embedding := model.scorer.variables["params"].get("embedding")) is None:
        return None
    members = np.asarray(embedding).reshape(-1, *np.shape(embedding)[-2:])
    unit = members / np.linalg.norm(members, axis=2, keepdims=True).clip(1e-12)
    return np.concatenate(unit, axis=1) / np.sqrt(len(members))


def draw_embeddings(model: ModelContents, marked: Collection[str]) -> Plot:
    """Of very many sensors, the `marked` and an even sample. A name is left out where it would cover another."""
    if (embeddings := unit_embeddings(model)) is None:
        raise InputError(f"The preset {model.recipe.preset!r} learns no embeddings. The GDN presets and default do.")
    names = np.array(model.schema.sensors, object)
    is_marked = np.isin(names, list(marked))
    turn = np.arange(len(names)) % -(-len(names) // _MOST_PLACED)
    shown = np.lexsort((turn, ~is_marked))[:_MOST_PLACED]
    points = _in_a_plane(embeddings[shown])

    plot = Plot(figsize=(11, 3 if len(shown) < 12 else 5.5))
    axes = plot.add_axes((0.02, 0.03, 0.86, 0.94))
    axes.scatter(
        points[:, 0], points[:, 1], s=16, c=[ALARM if mark else FAINT for mark in is_marked[shown]], clip_on=False
    )
    named = np.empty((0, 2))
    for point, sensor in zip(points, shown, strict=True):
        if len(named) < _MOST_NAMED and not (np.abs(named - point) * _NAME_CELLS < 1).all(1).any():
            named, colour = np.vstack([named, point]), ALARM if is_marked[sensor] else INK
            axes.text(point[0] + 0.007, point[1], shortened(names[sensor], 18), c=colour, va="center", size=8, **PLAIN)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    return plot


def _in_a_plane(embeddings: Float[np.ndarray, "sensor dim"]) -> Float[np.ndarray, "sensor 2"]:
    """Within the unit square."""
    if len(embeddings) < 3:
        return np.full((len(embeddings), 2), 0.5) * np.linspace(0.5, 1.5, len(embeddings))[:, None]
    from sklearn.manifold import TSNE

    perplexity = np.clip(len(embeddings) / 5, 2, 30)
    points = TSNE(perplexity=perplexity, init="random", max_iter=500, random_state=0).fit_transform(embeddings)
    return (points - points.min(0)) / np.ptp(points, axis=0).clip(1e-12)
