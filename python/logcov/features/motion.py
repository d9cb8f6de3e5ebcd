"""The default 24 features of the optical flow. docs/method.md defines them."""

from dataclasses import replace
from functools import partial

from logcov.features import flow

MOTION = replace(
    flow.FLOW,
    name="motion",
    version=2,
    size=24,
    describer=partial(flow.describer, extended=True),
    sights=partial(flow.sights, extended=True),
    negated=(0, 3, 7, 9, 11, 14, 15, 18, 20, 23),
    size_powers=(1, 1, 0, 0.5, 0.5, 0.5),
    axes=(6, 17),
    square_edges=(19,),
)
