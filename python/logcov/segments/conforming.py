"""Segments that were described with other blocks beside the same first one."""

from dataclasses import replace

import numpy as np

from logcov.features.blocks import Block
from logcov.features.network.network import NETWORK
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments


def conformed(segments: Segments, wanted: Descriptor) -> Segments:
    """Drop the blocks that are not `wanted`, and add the missing ones as having seen nothing.

    Segments that differ in any other way are returned as they are.
    """
    own = segments.descriptor
    alike = replace(own, blocks=wanted.blocks, network=wanted.network and own.network)
    if own == alike or own.blocks[0] != wanted.blocks[0] or not wanted.comparable(alike):
        return segments
    blocks = {
        each.name: segments.blocks[each.name]
        if (each.name, each.version) in own.blocks
        else Block.zeros(len(segments), each.size)
        for each in wanted.sets
    }
    seen = np.any([block.counts for block in blocks.values()], axis=0)
    if wanted.network:
        blocks[NETWORK] = segments.blocks[NETWORK]
    return replace(segments, blocks=blocks, descriptor=alike)[seen]
