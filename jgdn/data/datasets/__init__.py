"""Published data sets, read from their publishers' files as they are."""

from jgdn.data.datasets.dataset import Dataset, Event, LabelledRun
from jgdn.data.datasets.gdn_sizes import gdn_sizes
from jgdn.data.datasets.loading import DATASETS, choose_variant, how_to_get, load_dataset, recognise, series_names
from jgdn.data.datasets.simulated import LAYOUTS, write_simulated

__all__ = [
    "DATASETS",
    "LAYOUTS",
    "Dataset",
    "Event",
    "LabelledRun",
    "choose_variant",
    "gdn_sizes",
    "how_to_get",
    "load_dataset",
    "recognise",
    "series_names",
    "write_simulated",
]
