"""The posture and the travel of the actor's own pixels. docs/posture.md defines them."""

from logcov import _core
from logcov.features.feature_set import CoreDescriber, FeatureSet, Setup


def _describer(setup: Setup) -> CoreDescriber:
    posture, travel = POSTURE.part in setup.parts, TRAVEL.part in setup.parts
    return _core.figure.Describer(
        setup.length, setup.step, posture, travel, setup.top, setup.others
    )


POSTURE = FeatureSet(
    name="posture",
    version=2,
    size=11,
    describer=_describer,
    part=0,
    finds_still=True,
    lookahead=2,  # As the flow's, so that a clip's last segment does not seem to be still.
    placed=False,
    negated=(0, 5, 8),
    stressed=4,  # The aspect.
)
TRAVEL = FeatureSet(
    name="travel",
    version=2,
    size=11,
    describer=_describer,
    part=1,
    finds_still=True,
    lookahead=2,
    placed=False,
    negated=(0, 3, 7),
    stressed=2,  # The speed.
)
