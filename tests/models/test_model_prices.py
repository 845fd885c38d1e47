import pytest
from genai_prices import Usage, calc_price

from anek.config.loading import load_settings
from anek.llm.prices import cost_of
from anek.llm.routes import find_route
from anek.llm.wire import Tokens

# On both sides of the tiers at 100,000 and 200,000 tokens.
SIZES = (0, 1, 2, 3, 1000, 65_535, 65_536, 100_000, 100_001, 131_072, 200_000, 200_001, 900_000)


@pytest.mark.parametrize(
    "spec", ["anthropic/claude-haiku-5-5", "anthropic/claude-sonnet-5-6", "openai/gpt-4o"]
)
def test_a_cost_is_the_price_lists_own_at_every_size(spec):
    route = find_route(load_settings(), spec, ("model",))
    provider, model = spec.split("/")
    for sent in SIZES:
        usage = Usage(input_tokens=sent, output_tokens=777)
        listed = calc_price(usage, model, provider_id=provider).total_price
        assert cost_of(route, Tokens(sent, 777)) == float(listed) > 0
