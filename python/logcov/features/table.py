"""Every feature set, and the blocks that each value of the `features` keyword stands for.

A released set stays here under its version, so that stored models go on predicting as they did.
"""

from dataclasses import replace

from logcov.base.errors import LogcovError
from logcov.features.feature_set import FeatureSet
from logcov.features.figure import POSTURE, TRAVEL
from logcov.features.flow import FLOW
from logcov.features.motion import MOTION
from logcov.features.silhouette import SILHOUETTE

_CURRENT = SILHOUETTE, FLOW, MOTION
_OF_RELEASE_0_1 = [replace(each, version=1, zooms=False) for each in _CURRENT]
FEATURE_SETS = {
    (each.name, each.version): each for each in (*_CURRENT, POSTURE, TRAVEL, *_OF_RELEASE_0_1)
}

# The first block decides how frames are read, and the others see the same frames.
THESIS = {"silhouette": (SILHOUETTE,), "flow": (FLOW,), "motion": (MOTION,)}
DEFAULT = {"silhouette": (SILHOUETTE,), "flow": (MOTION,), "motion": (MOTION,)}
EXTRAS = {"motion": (POSTURE, TRAVEL)}
"""The blocks that join a first one under the default classifier."""


def chosen(features: str, thesis: bool, shapes: bool) -> tuple[FeatureSet, ...]:
    """Return the blocks for a keyword. "auto" is silhouettes if `shapes` can be had, else flow."""
    if features == "auto":
        features = "silhouette" if shapes else "flow"
    return (THESIS if thesis else DEFAULT)[features]


def feature_set(name: str, version: int) -> FeatureSet:
    if (name, version) not in FEATURE_SETS:
        raise LogcovError(
            f"this logcov does not compute version {version} of the {name} features: "
            "upgrade logcov, or train the model again from the videos"
        )
    return FEATURE_SETS[name, version]
