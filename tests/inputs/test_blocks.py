import numpy as np

import gridscan_core as gs
from gridscan_core.inputs.blocks import block_side, in_blocks


def test_blocks_have_the_mean_of_their_values_and_keep_their_place_and_their_classes():
    amounts, kinds = np.arange(35.0).reshape(5, 7), np.arange(35.0).reshape(5, 7) % 2
    amounts[0, 0] = np.nan
    lattice = gs.Lattice(
        np.dstack([amounts, kinds]), ("depth", "soil"), x=gs.Axis("east", 100, 10), classes={"soil": {}}
    )
    blocks = in_blocks(lattice, block_side(lattice, 4))
    means = [[np.nanmean(amounts[r : r + 3, c : c + 3]) for c in (0, 3, 6)] for r in (0, 3)]
    np.testing.assert_allclose(blocks.values[..., 0], means)
    np.testing.assert_array_equal(blocks.values[..., 1], kinds[::3, ::3])
    assert blocks.x.position(1) == lattice.x.position(4)
