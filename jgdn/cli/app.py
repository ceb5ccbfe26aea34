"""The commands."""

import typer

from jgdn.cli.bench import bench
from jgdn.cli.demo import demo
from jgdn.cli.detect import detect
from jgdn.cli.evaluate import evaluate
from jgdn.cli.experiment import experiment
from jgdn.cli.export import export
from jgdn.cli.inspect import inspect
from jgdn.cli.running import run
from jgdn.cli.train import train
from jgdn.cli.update import update
from jgdn.cli.watch import watch

app = typer.Typer(
    help="Find and explain anomalies in multivariate sensor data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, train, update, detect, watch, inspect, export, evaluate, experiment, bench):
    app.command()(command)


def main() -> None:
    run(app, "jgdn")
