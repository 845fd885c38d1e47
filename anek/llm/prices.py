"""What tokens cost: by the config where it says, else by the list that genai-prices ships."""

from functools import partial

from anek.llm.routes import Route, public
from anek.llm.wire import Tokens


def cost_of(route: Route, tokens: Tokens) -> float | None:
    """US dollars. None when the price is unknown."""
    if price := route.price:
        return (tokens.sent * price.input + tokens.made * price.output) / 1_000_000
    # A server without TLS is on no price list, so a run on a local model never loads the list.
    if not route.provider.price_list and not (route.url or "").startswith("https://"):
        return None
    from genai_prices import Usage, calc_price

    # The list refuses counts that add up to more than the prompt.
    read = min(tokens.cache_read, tokens.sent)
    written = min(tokens.cache_written, tokens.sent - read)
    usage = Usage(
        input_tokens=tokens.sent,
        output_tokens=tokens.made,
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=min(tokens.cache_written_for_an_hour, written),
    )
    calculate = partial(calc_price, usage, route.model_id, price_context=tokens.tier)
    try:
        if listed_as := route.provider.price_list:
            priced = calculate(provider_id=listed_as)
        else:
            priced = calculate(provider_api_url=public(route.url or ""))
    except LookupError:
        return None
    return float(priced.total_price)
