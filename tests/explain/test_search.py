import asyncio

from hypothesis import given
from hypothesis import strategies as st

from anek.explain.shrinking import shrink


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
