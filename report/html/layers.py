"""A drawing of a directed acyclic graph in columns, with its results in the last and few crossings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean

# Each sweep moves every node towards its neighbours. The paper's graph has settled by then.
SWEEPS = 24

# A node, and a column. Beyond the node's own column it is a waypoint, which all its long edges share.
Place = tuple[int, int]


@dataclass(frozen=True)
class Layout:
    columns: list[int]  # of each node
    heights: dict[Place, float]  # of each centre, from the top
    routes: dict[tuple[int, int], list[Place]]  # from each edge's source to its target


def layered(sources: Sequence[Sequence[int]], node_room: float, waypoint_room: float) -> Layout:
    """`sources[n]` are the nodes with an edge to n, and come before it. An edge that others imply is left out."""
    edges = _essential(sources)
    behind = [0] * len(sources)
    for source, target in reversed(edges):
        behind[source] = max(behind[source], behind[target] + 1)
    columns = [max(behind) - distance for distance in behind]
    routes = {
        (source, target): [*((source, c) for c in range(columns[source], columns[target])), (target, columns[target])]
        for source, target in edges
    }
    links = list(dict.fromkeys(link for route in routes.values() for link in pairwise(route)))
    room = {place: waypoint_room for link in links for place in link} | dict.fromkeys(enumerate(columns), node_room)
    heights = _heights(room, links)
    top = min(height - room[place] / 2 for place, height in heights.items())
    return Layout(columns, {place: height - top for place, height in heights.items()}, routes)


def _essential(sources: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    ancestors: list[set[int]] = []
    edges = []
    for target, direct in enumerate(sources):
        further = set[int]().union(*(ancestors[source] for source in direct))
        edges += [(source, target) for source in direct if source not in further]
        ancestors.append(further | set(direct))
    return edges


def _heights(room: dict[Place, float], links: list[tuple[Place, Place]]) -> dict[Place, float]:
    """The last column stays in reading order."""
    stacks: dict[int, list[Place]] = defaultdict(list)
    for place in sorted(room):
        stacks[place[1]].append(place)
    neighbours: dict[Place, list[Place]] = defaultdict(list)
    for left, right in links:
        neighbours[left].append(right)
        neighbours[right].append(left)
    heights: dict[Place, float] = {}
    for sweep in range(SWEEPS):
        for column in sorted(stacks, reverse=sweep % 2 == 0):
            stack = stacks[column]
            wanted = {place: fmean([heights[n] for n in neighbours[place] if n in heights] or [0]) for place in stack}
            if column < len(stacks) - 1:
                stack.sort(key=wanted.__getitem__)
            heights |= zip(stack, _spread([wanted[p] for p in stack], [room[p] for p in stack]), strict=True)
    return heights


def _spread(wanted: list[float], room: list[float]) -> list[float]:
    """The nearest heights that keep the order and leave each its room: an isotonic regression, by pooling."""
    offsets = list(accumulate(((above + below) / 2 for above, below in pairwise(room)), initial=0.0))
    pools: list[list[float]] = []
    for height, offset in zip(wanted, offsets, strict=True):
        pools.append([height - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    levels = [level for pool in pools for level in [fmean(pool)] * len(pool)]
    return [level + offset for level, offset in zip(levels, offsets, strict=True)]
