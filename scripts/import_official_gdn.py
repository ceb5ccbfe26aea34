"""Turn a state_dict saved by the official GDN (d-ailin/GDN) into a jgdn model. Needs PyTorch."""

import argparse
import pickle
from pathlib import Path

import numpy as np
import torch

from jgdn import InputError
from jgdn.detector import from_official_gdn
from jgdn.files import check_destination


def read_tensors(path: Path) -> dict[str, np.ndarray]:
    try:
        # With weights_only, PyTorch refuses a file that holds anything but tensors and plain containers.
        state = torch.load(path, map_location="cpu", weights_only=True)
        return {name: tensor.numpy(force=True) for name, tensor in state.items()}
    except (pickle.UnpicklingError, RuntimeError, EOFError, AttributeError, KeyError, IndexError) as error:
        raise InputError(f"{path} is no file of tensors alone. Save the model's state_dict().") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="its best_*.pt")
    parser.add_argument("data", type=Path, help="its train.csv, to calibrate on")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the model file to write")
    parser.add_argument("--topk", type=int, required=True, help="the -topk that it trained with")
    parser.add_argument("--list", type=Path, help="its list.txt; by default, the one beside the data if there is one")
    parser.add_argument("--scale", action="store_true", help="the data is in its own units, not yet min-max scaled")
    options = parser.parse_args()
    names = options.list or options.data.with_name("list.txt")
    try:
        check_destination(options.output, [options.weights, options.data, names])
        lines = names.read_text("utf-8-sig").splitlines() if options.list or names.exists() else []
        sensors = [line.strip() for line in lines if line.strip()]
        detector = from_official_gdn(read_tensors(options.weights), options.data, options.topk, sensors, options.scale)
        detector.save(options.output)
    except (InputError, OSError) as error:
        parser.exit(2, f"Error: {error}\n")
    print(f"Wrote {options.output}: {len(detector.sensors)} sensors, threshold {detector.threshold:.4g}.")


if __name__ == "__main__":
    main()
