import numpy as np
import pytest

from jgdn import InputError
from jgdn.detector import Recipe


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("epochs", "12", 12),
        ("epochs", np.int64(3), 3),
        ("learning_rate", "1e-2", 0.01),
        ("complete_graph", "False", False),
        ("ignore", "a, b c", ("a", "b c")),
        ("ignore", ["a,b", 3], ("a,b", "3")),
        ("banned_edges", "a->b,c -> d", (("a", "b"), ("c", "d"))),
        ("time_column", "12", "12"),
    ],
)
def test_values_are_read_by_their_type(name, given, meant):
    value = Recipe.from_preset("gdn", {name: given}).settings[name]
    assert (value, type(value)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epoch": 3}, "no setting 'epoch'. Did you mean 'epochs'"),
        ({"epochs": 0}, "epochs must be at least 1"),
        ({"epochs": 2.5}, "must be a whole number"),
        ({"epochs": True}, "must be a whole number"),
        ({"learning_rate": "nan"}, "must be a number"),
        ({"val_fraction": 1}, "must be below 1"),
        ({"attention": "sparse"}, "one of auto, dense, gather, segment"),
        ({"banned_edges": "a"}, "a pair, as in A->B"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Recipe.from_preset("gdn", settings)
