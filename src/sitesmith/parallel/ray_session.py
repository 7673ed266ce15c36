"""Join a Ray cluster, or start a private one that stays on loopback and makes no outside request."""

import logging
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sitesmith.errors import InputError

_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def ray_session(address: str, cpus: int) -> Iterator[Any]:
    """The connected `ray` module. A connection that the caller made is used as it is, and left open."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield sys.modules["ray"]
    else:
        with local_ray(cpus) if address == "local" else _joined(address) as ray:
            yield ray


@contextmanager
def local_ray(cpus: int) -> Iterator[Any]:
    real_home = os.path.expanduser("~")
    # Ray's sockets live under this folder, and socket paths are short.
    with tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp", ignore_cleanup_errors=True) as scratch:
        # Unless its home holds this file, Ray asks cloud metadata addresses which provider it runs on.
        Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
        settings = _LOOPBACK | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
        token_file = Path(scratch, ".ray", "auth_token")
        token_file.parent.mkdir(mode=0o700)
        token_file.touch(mode=0o600)
        token_file.write_text(secrets.token_hex(32))
        token = {"RAY_AUTH_TOKEN_PATH": str(token_file)}
        with patch.dict(os.environ, settings):
            import ray
            from ray._private import ray_constants
            from ray._raylet import AuthenticationTokenLoader

            if ray_constants.ENABLE_RAY_CLUSTER:
                raise InputError(
                    "Ray was imported before sitesmith could keep it to this machine. Set "
                    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 before `import ray`, or call ray.init() yourself."
                )
            # Ray remembers its token for the life of the process, but this one goes with the scratch folder.
            forget_token = AuthenticationTokenLoader.instance().reset_cache
            forget_token()
            try:
                with patch.dict(os.environ, HOME=scratch):
                    ray.init(
                        address="local",
                        num_cpus=cpus,
                        include_dashboard=False,
                        runtime_env={"env_vars": {"HOME": real_home} | token},
                        _temp_dir=scratch,
                        **_QUIET,
                    )
                yield ray
            finally:
                ray.shutdown()
                forget_token()


@contextmanager
def _joined(address: str) -> Iterator[Any]:
    import ray

    try:
        ray.init(address=address, **_QUIET)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"No Ray cluster answers at {address!r}. Check the address, or use --ray local.") from error
    try:
        yield ray
    finally:
        ray.shutdown()
