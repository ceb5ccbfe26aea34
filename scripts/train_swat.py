"""Train GDN on SWaT as Deng and Hooi (2021) did, and print its test figures. See --help and docs/datasets.md."""

from jgdn.cli.paper_run import train_as_in_paper

if __name__ == "__main__":
    train_as_in_paper("swat")
