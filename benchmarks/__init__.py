"""PyTorch baselines and side-by-side timings. Run each from the repository root with `python -m`."""
