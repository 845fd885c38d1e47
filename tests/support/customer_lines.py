"""Random customer lines, built from ordinary words and facts of every kind."""

from hypothesis import strategies as st

WORDS = st.sampled_from(
    ["I", "need", "please", "my account", "password", "can't", "a refund", "for", "on", "is", "the"]
)
FACTS = st.one_of(
    st.from_regex(r"#?[A-Z]{1,3}-?[0-9]{3,8}", fullmatch=True),
    st.from_regex(r"[a-z]{2,6}_[a-z]{2,6}_[0-9]{4}", fullmatch=True),
    st.from_regex(r"[$€£₹][1-9][0-9]{0,2}(,[0-9]{3})?(\.[0-9]{2})?", fullmatch=True),
    st.from_regex(r"[1-9][0-9]{1,3} (dollars|euros|GBP)", fullmatch=True),
    st.from_regex(r"20[0-9]{2}-[01][0-9]-[0-3][0-9]", fullmatch=True),
    st.from_regex(r"(March|May|August) [12][4-9]th", fullmatch=True),
    st.from_regex(r"[1-9]:[0-5][0-9]( pm| in the evening)?", fullmatch=True),
    st.from_regex(r"[a-z]{1,6}([.+][a-z0-9]{1,5})?@example\.(com|co\.uk)", fullmatch=True),
    st.from_regex(r"https://example\.com/(account|please)\?[a-z]=[A-Za-z0-9]{1,5}", fullmatch=True),
    st.from_regex(r"\{\{(account|password|[a-z]{1,8})\}\}", fullmatch=True),
)


@st.composite
def lines_with_facts(draw):
    """(line, its facts)"""
    facts = draw(st.lists(FACTS, min_size=1, max_size=3, unique=True))
    clauses = [
        " ".join([*draw(st.lists(WORDS, min_size=1, max_size=4)), fact])
        + draw(st.sampled_from([".", "?", ",", ""]))
        for fact in facts
    ]
    return " ".join(clauses), facts
