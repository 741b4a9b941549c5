"""Performs requests with engines on Ray Data."""

import json
import logging
import math
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from seewhy.batch.questions import Row
from seewhy.batch.running import AnswerRows, refusal_of
from seewhy.core.errors import InputError, WorkerError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.settings import Settings

PerformAll = Callable[[Sequence[tuple[int, Request]]], Iterator[tuple[int, Result]]]
"""Performs numbered requests, giving each number and result in any order."""
LOCAL = "local"
_ROWS_A_BLOCK = 8
_CORES_AN_ENGINE = 2
_BYTES_AN_ENGINE = 3 << 30
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "RAYON_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


class _EngineActor:
    def __init__(self, overrides: dict[str, Any], cores: int) -> None:
        # Ray only counts cores. Each library would start a thread for every core of the node.
        os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(cores)))
        from seewhy.engine import Engine
        from seewhy.runtime.bundle import limit_threads

        limit_threads(cores)
        self._engine = Engine(**overrides)

    def __call__(self, item: dict[str, Any]) -> dict[str, Any]:
        result = self._engine.perform(Request(**json.loads(item["request"])))
        return {"position": item["position"], "result": json.dumps(result.to_dict())}


class Share(NamedTuple):
    cores: int
    memory: int
    engines: int
    """How many such shares the nodes hold."""


def share_of(nodes: Sequence[dict[str, float]]) -> Share:
    """What one engine asks for, given each node's resources: never more than the best node has, or it would wait."""
    cores = int(max(min(_CORES_AN_ENGINE, max(node.get("CPU", 0) for node in nodes)), 1))
    able = [(node["CPU"] // cores, node.get("memory", 0)) for node in nodes if node.get("CPU", 0) >= cores]
    memory = int(min(_BYTES_AN_ENGINE, max((room for _, room in able), default=_BYTES_AN_ENGINE)))
    return Share(cores, memory, int(sum(min(count, room // memory) if memory else count for count, room in able)))


def on_ray(address: str, settings: Settings) -> AnswerRows:
    def answer_rows(rows: Sequence[Row], mode: str) -> Iterator[tuple[int, Result]]:
        # A cluster's nodes have homes of their own, where a stored run would be out of the user's reach.
        group, record = uuid.uuid4().hex, address == LOCAL
        yield from ((row.position, refusal_of(row, mode)) for row in rows if row.problem)
        if requests := [
            (row.position, row.request(mode, record=record, group=group)) for row in rows if not row.problem
        ]:
            yield from performing_on_ray(address, settings, _ROWS_A_BLOCK)(requests)

    return answer_rows


def performing_on_ray(address: str, settings: Settings, requests_a_block: int = 1) -> PerformAll:
    def perform_all(requests: Sequence[tuple[int, Request]]) -> Iterator[tuple[int, Result]]:
        ray = _connected(address)
        overrides = {name: value for name, value in vars(settings).items() if address == LOCAL or name != "home"}
        try:
            share = share_of([node["Resources"] for node in ray.nodes() if node["Alive"]])
            blocks = math.ceil(len(requests) / requests_a_block)
            items = [{"position": position, "request": json.dumps(vars(request))} for position, request in requests]
            answered = ray.data.from_items(items, override_num_blocks=blocks).map(
                _EngineActor,
                fn_constructor_args=(overrides, share.cores),
                compute=ray.data.ActorPoolStrategy(min_size=1, max_size=max(min(share.engines, blocks), 1)),
                num_cpus=share.cores,
                memory=share.memory,
            )
            for item in answered.iter_rows():
                yield int(item["position"]), Result(**json.loads(item["result"]))
        except ray.exceptions.RayError as error:
            raise WorkerError(
                f"Ray failed: {str(error).strip().splitlines()[-1]}; the same command will resume"
            ) from None
        finally:
            ray.shutdown()

    return perform_all


def import_ray(*, loopback_only: bool) -> Any:
    """Imports Ray, set up so that nodes started by this process contact nothing but each other."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if loopback_only:
        # Despite its name, this is what makes Ray listen on loopback alone, on Linux too.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
        import ray.data
        from ray._private.node import Node
    except ImportError:
        raise InputError('--ray needs the ray extra: pip install ".[ray]" in the checkout') from None
    # Even with the dashboard and usage reporting off, that process asks the cloud providers' metadata
    # services where it is running. Ray Data does not need it, and Ray has no option to leave it out.
    if not hasattr(Node, "start_api_server"):
        raise InputError(f"Ray {ray.__version__} is not supported; reinstall the ray extra")
    Node.start_api_server = lambda *_, **__: None
    return ray


def _connected(address: str) -> Any:
    ray = import_ray(loopback_only=address == LOCAL or address.startswith(("127.", "localhost:")))
    try:
        options = {"include_dashboard": False} if address == LOCAL else {}
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot reach Ray at {address}: {str(error).strip().splitlines()[0]}") from None
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    ray.data.DataContext.get_current().enable_progress_bars = False
    return ray
