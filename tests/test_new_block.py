"""A new block is an entry in the features' table: no other layer knows of it."""

from dataclasses import replace

import numpy as np
import pytest

from clip_sets import ACTIONS, labelled
from logcov import Recognizer, load
from logcov.features import table
from logcov.features.flow import FLOW
from logcov.features.silhouette import SILHOUETTE

CENTRED = replace(SILHOUETTE, describer=lambda it: SILHOUETTE.describer(it._replace(centre=True)))


@pytest.mark.parametrize("masks", [False, True], ids=["footage", "masks"])
def test_a_new_block_is_trained_stored_and_used(masks, monkeypatch, tmp_path):
    clips, labels, groups = labelled(masks=masks)
    new = labelled([3], masks)[0]
    without = Recognizer(n_jobs=1).fit(clips, labels, groups).predict_proba(new)

    extra = replace(CENTRED if masks else FLOW, name="extra", version=7)
    monkeypatch.setitem(table.FEATURE_SETS, ("extra", 7), extra)
    for keyword, blocks in table.DEFAULT.items():
        monkeypatch.setitem(table.DEFAULT, keyword, (*blocks, extra))
    trained = Recognizer(n_jobs=1).fit(clips, labels, groups)
    trained.save(tmp_path / "model")
    model = load(tmp_path / "model")

    assert model.describe(new[:1])[0].blocks["extra"].counts.any()
    np.testing.assert_array_equal(model.predict_proba(new), trained.predict_proba(new))
    # The first block makes no mistake on these, so the new one is given no weight.
    np.testing.assert_allclose(model.predict_proba(new), without)
    assert model.predict(new).tolist() == list(ACTIONS)
    assert [bout.label for bout in model.timeline(np.concatenate(new)).bouts] == list(ACTIONS)
