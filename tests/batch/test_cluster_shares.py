import pytest

from seewhy.batch.cluster import share_of

GB = 1 << 30


@pytest.mark.parametrize(
    ("nodes", "share"),
    [
        ([{"CPU": 64, "memory": 10 * GB}], (2, 3 * GB, 3)),
        ([{"CPU": 8, "memory": 99 * GB}, {"memory": 99 * GB}, {"CPU": 4, "memory": GB}], (2, 3 * GB, 4)),
        ([{"CPU": 4, "memory": 2 * GB}, {"CPU": 1, "memory": 99 * GB}], (2, 2 * GB, 1)),
        ([{"CPU": 1, "memory": 4 * GB}] * 2, (1, 3 * GB, 2)),
    ],
)
def test_engines_fit_in_both_cores_and_memory(nodes, share):
    assert share_of(nodes) == share


def test_a_thread_limit_reaches_the_compiled_network(tmp_path, monkeypatch):
    from seewhy.runtime import bundle

    openvino = bundle.import_openvino()
    value = openvino.opset13.parameter([1], openvino.Type.f32)
    openvino.save_model(openvino.Model([openvino.opset13.relu(value)], [value]), tmp_path / "net.xml")
    (tmp_path / "facts.json").write_text("{}")
    monkeypatch.setattr(bundle, "THREAD_LIMIT", {})
    bundle.limit_threads(1)
    assert bundle.ExportedBundle(tmp_path)._compiled("net").get_property("INFERENCE_NUM_THREADS") == 1
