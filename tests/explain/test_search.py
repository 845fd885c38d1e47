import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from anek.explain.search import chance_of_gap
from anek.explain.shrinking import shrink
from anek.records import Tally


@given(
    st.integers(1, 40).flatmap(
        lambda n: st.tuples(st.just(n), st.sets(st.integers(0, n - 1), min_size=1, max_size=4))
    )
)
def test_shrinking_finds_exactly_the_parts_that_matter(case):
    size, needed = case

    async def fails(parts):
        return needed <= set(parts)

    assert asyncio.run(shrink(range(size), fails)) == sorted(needed)


@given(*[st.integers(0, 10)] * 4)
def test_the_evidence_agrees_with_scipy(a, b, c, d):
    ours = chance_of_gap(Tally(failed=a, tries=a + b), Tally(failed=c, tries=c + d))
    assert ours == pytest.approx(fisher_exact([[a, b], [c, d]], alternative="greater").pvalue)
