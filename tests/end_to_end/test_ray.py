import json
import time
from pathlib import Path

import psutil
import pytest

from seewhy.batch.cluster import import_ray


def answers(path):
    return [
        (result["id"], result["answer"], result["source"])
        for result in map(json.loads, Path(path).read_text().splitlines())
    ]


@pytest.fixture
def expected(seewhy, samples):
    rows = [
        {"id": count, "image": str(samples / "shapes.png"), "question": f"Are there more than {count} shapes?"}
        for count in range(48)
    ]
    Path("q.json").write_text(json.dumps(rows))
    seewhy("batch", "q.json", "-o", "local.jsonl")
    return answers("local.jsonl")


def test_a_local_ray_gives_the_same_answers(seewhy, expected):
    seewhy("batch", "q.json", "--ray", "-o", "ray.jsonl")
    assert answers("ray.jsonl") == expected


def test_killing_a_worker_on_two_nodes_loses_and_doubles_nothing(seewhy, expected, monkeypatch):
    for name in ("RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"):
        monkeypatch.setenv(name, "0")
    import_ray(loopback_only=True)
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        cluster.add_node(**node)
        batch, output = (
            seewhy.start("batch", "q.json", "--ray", cluster.address, "-o", "ray.jsonl", "--no-cache"),
            Path("ray.jsonl"),
        )
        while batch.poll() is None and not (output.exists() and output.stat().st_size):
            time.sleep(0.02)
        actors = [
            child for child in psutil.Process().children(recursive=True) if "EngineActor" in " ".join(child.cmdline())
        ]
        assert len(answers(output)) < len(expected)
        actors[0].kill()
        errors = batch.communicate(timeout=400)[1]
        assert batch.returncode == 0, errors
    finally:
        cluster.shutdown()
    assert answers(output) == expected
