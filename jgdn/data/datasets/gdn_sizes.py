"""The sizes that GDN's paper (Deng and Hooi, 2021) gives its network on each testbed."""

from typing import Any

_SIZES = {
    "swat": {"embed_dim": 64, "top_k": 15, "hidden_dim": 64},
    "wadi": {"embed_dim": 128, "top_k": 30, "hidden_dim": 128},
}
_GDN_PRESETS = ("gdn", "gdn-official", "conv-gdn")


def gdn_sizes(dataset: str, preset: str) -> dict[str, Any]:
    """As settings. There are none for another data set, or for a preset that the paper does not speak of."""
    return dict(_SIZES.get(dataset, {})) if preset in _GDN_PRESETS else {}
