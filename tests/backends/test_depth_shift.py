import numpy as np
import pytest

from seewhy.backends.depth_anything import as_depth
from seewhy.scene.layout import relation_chance

NEAR, FAR = (0, 0, 10, 10), (5, 0, 15, 10)


@pytest.mark.parametrize("relation", ["touching", "near", "in front of"])
def test_relations_do_not_depend_on_the_scale_or_shift_of_inverse_depth(relation):
    def chance(inverse):
        depths = as_depth(inverse)
        return relation_chance(relation, NEAR, FAR, {NEAR: depths[1], FAR: depths[2]}.__getitem__)

    inverse = np.array([10, 0.4, 0.1, 0])
    assert chance(inverse) == pytest.approx(chance(3 * inverse + 20))
    assert chance(inverse) > 0.5, "two things at the back wall are not far apart"
