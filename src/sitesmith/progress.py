"""A progress bar with the time left, shown only to someone at a terminal."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def progress(items: Iterable[Item], total: int, title: str) -> Iterable[Item]:
    if total < 2 or not sys.stderr.isatty() or not logging.getLogger("sitesmith").isEnabledFor(logging.INFO):
        return items
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(items, escape(title), total, console=Console(stderr=True), transient=True)
