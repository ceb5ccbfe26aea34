"""The command behind the launcher for several hosts."""

import traceback
from typing import Annotated

from typer import Context, Option, Typer

from jgdn.cli.running import leave_at_once, run
from jgdn.cli.train import train


def train_on_hosts() -> None:
    app, training = (Typer(add_completion=False, pretty_exceptions_enable=False) for _ in range(2))
    training.command()(train)

    @app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
    def command(
        context: Context,
        coordinator: Annotated[str | None, Option(metavar="ADDRESS:PORT", help="Where host 0 listens.")] = None,
        hosts: Annotated[int | None, Option(metavar="N", min=1, help="How many processes there are.")] = None,
        host: Annotated[int | None, Option(metavar="I", min=0, help="This one's number, from 0.")] = None,
        timeout: Annotated[int, Option(metavar="SECONDS", min=1, help="Give up on a host this long silent.")] = 60,
    ) -> None:
        """Run `jgdn train` with all other arguments. Slurm, Open MPI and TPU pods need none of these options."""
        from jgdn.training import join_hosts

        join_hosts(coordinator, hosts, host, timeout)
        training(context.args, prog_name="jgdn train")

    try:
        run(app)
    except SystemExit as stop:
        if stop.code:
            # The other hosts may be gone, or waiting for this one.
            leave_at_once(int(stop.code))
    except Exception:
        traceback.print_exc()
        leave_at_once(1)
