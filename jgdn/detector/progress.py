"""Training progress on stderr: a bar in a terminal or notebook, and a line an epoch in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from jgdn.training import Epoch


@contextmanager
def epoch_progress(headline: str, epochs: int, show: bool | None) -> Iterator[Callable[[Epoch], object]]:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    live = console.is_terminal or console.is_jupyter
    console.quiet = not (live if show is None else show)
    console.print(headline)
    if console.quiet or not live:
        yield lambda epoch: console.print(f"epoch {epoch.epoch}/{epochs}  {_figures(epoch)}")
        return
    columns = progress.BarColumn(20), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    with progress.Progress("epoch", *columns, "{task.description}", console=console, refresh_per_second=4) as bar:
        task = bar.add_task("compiling", total=epochs)
        yield lambda epoch: bar.update(task, completed=epoch.epoch, description=_figures(epoch))


def _figures(epoch: Epoch) -> str:
    return (
        f"loss {epoch.train_loss:.3g}  validation {epoch.validation_loss:.3g}  "
        f"{epoch.windows_per_second:,.0f} windows/s"
    )
