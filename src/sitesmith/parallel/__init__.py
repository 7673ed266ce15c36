"""The one `map` over pure tasks, on threads or on Ray."""

from sitesmith.parallel.workers import SERIAL, Workers, start_workers

__all__ = ["SERIAL", "Workers", "start_workers"]
