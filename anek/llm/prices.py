"""What tokens cost: by the config where it says, else by the list that genai-prices ships."""

import time
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from anek.llm.routes import Route, public
from anek.llm.wire import Tokens


class _Listing(NamedTuple):
    model: str
    provider: str | None
    url: str | None


def cost_of(route: Route, tokens: Tokens) -> float | None:
    """US dollars. None when the price is unknown."""
    if price := route.price:
        return (tokens.sent * price.input + tokens.made * price.output) / 1_000_000
    # A server without TLS is on no price list, so a run on a local model never loads the list.
    if not route.provider.price_list and not (route.url or "").startswith("https://"):
        return None
    listing = _Listing(route.model_id, route.provider.price_list, route.url)
    try:
        if tokens.sent > 1 and not (tokens.cache_read or tokens.cache_written):
            # Some prices change with the time of day.
            minute = int(time.time() // 60)
            if rates := _flat_rates(listing, tokens.sent.bit_length(), minute):
                return float(tokens.sent * rates[0] + tokens.made * rates[1])
        return float(_listed_cost(listing, tokens))
    except LookupError:
        return None


@lru_cache(maxsize=256)
def _flat_rates(listing: _Listing, bits: int, _: int) -> tuple[Decimal, Decimal] | None:
    """For a token sent and a token made, if all prompts of that many bits' length have the same.

    Asking the list for each call would take a twentieth of a run's CPU.
    """
    rates = set()
    for sent in (2 ** (bits - 1), 2**bits - 1):
        prompt = _listed_cost(listing, Tokens(sent, 0))
        rates.add((prompt / sent, _listed_cost(listing, Tokens(sent, 1)) - prompt))
    return rates.pop() if len(rates) == 1 else None


def _listed_cost(listing: _Listing, tokens: Tokens) -> Decimal:
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.sent,
        output_tokens=tokens.made,
        cache_read_tokens=min(tokens.cache_read, tokens.sent),
        cache_write_tokens=tokens.cache_written,
    )
    if listing.provider:
        return calc_price(usage, listing.model, provider_id=listing.provider).total_price
    return calc_price(usage, listing.model, provider_api_url=public(listing.url or "")).total_price
