from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.report.html.layers import layered

GRAPHS = st.lists(st.sets(st.integers(0, 13), max_size=4), min_size=1, max_size=14).map(
    lambda draws: [sorted({source % node for source in own}) if node else [] for node, own in enumerate(draws)]
)


def reachable(edges, count):
    pairs = set(edges)
    for via in range(count):
        pairs |= {(a, d) for a, b in pairs for c, d in pairs if b == c == via}
    return pairs


@settings(derandomize=True, max_examples=80, database=None, deadline=None)
@given(GRAPHS)
def test_edges_go_right_nothing_overlaps_and_all_that_rests_on_a_node_can_be_traced(sources):
    layout, edges = layered(sources, 40, 10), [(s, target) for target, own in enumerate(sources) for s in own]
    assert all(layout.columns[source] < layout.columns[target] for source, target in edges)
    assert reachable(layout.routes, len(sources)) == reachable(edges, len(sources))
    room = {(node, column): 40 if layout.columns[node] == column else 10 for node, column in layout.heights}
    for a, b in combinations(layout.heights, 2):
        assert a[1] != b[1] or abs(layout.heights[a] - layout.heights[b]) >= (room[a] + room[b]) / 2 - 1e-6


def test_two_separate_arguments_do_not_cross():
    heights = layered([[], [], [1], [0]], 40, 10).heights
    assert heights[1, 0] < heights[0, 0] and heights[2, 1] < heights[3, 1]
