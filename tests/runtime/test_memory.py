import sys

import numpy as np
import psutil
import pytest

from seewhy.runtime.memory import release_mapped_weights


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists its mappings")
def test_read_only_pages_go_and_come_back_and_changed_ones_stay(tmp_path):
    folder = tmp_path / "a model"
    folder.mkdir()
    for name in ("weights", "changed"):
        np.save(folder / name, np.ones(1 << 20))
    weights, changed = np.load(folder / "weights.npy", mmap_mode="r"), np.load(folder / "changed.npy", mmap_mode="c")
    changed[0] = total = weights.sum()

    def resident():
        return sum(part.rss for part in psutil.Process().memory_maps() if part.path.endswith("weights.npy"))

    assert resident() >= weights.nbytes
    release_mapped_weights(folder)
    assert resident() == 0
    assert weights.sum() == changed[0] == total
