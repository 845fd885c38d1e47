"""A Bot Framework bot with a welcome, cards, a hand-off, and the error handler of the templates."""

from collections import defaultdict

import shop
from aiohttp import web
from botbuilder.core import (
    ActivityHandler,
    BotFrameworkAdapter,
    BotFrameworkAdapterSettings,
    CardFactory,
    MessageFactory,
)
from botbuilder.schema import Activity, CardAction, CardImage, HeroCard

chats = defaultdict(list)
SURVEY = {
    "type": "AdaptiveCard",
    "version": "1.5",
    "body": [
        {"type": "TextBlock", "text": "Order A17"},
        {"type": "FactSet", "facts": [{"title": "Total", "value": "42.50"}]},
    ],
    "actions": [{"type": "Action.Submit", "title": "Rate us", "data": {"stars": 5}}],
}


class Support(ActivityHandler):
    async def on_conversation_update_activity(self, context):
        await context.send_activity("Welcome to the shop.")

    async def on_message_activity(self, context):
        line = context.activity.text or ""
        await context.send_activity(Activity(type="typing"))
        if context.activity.value:
            await context.send_activity(f"Thanks for {context.activity.value['stars']} stars.")
        elif "menu" in line:
            track = CardAction(type="postBack", title="Track it", value="track")
            mug = HeroCard(title="Blue mug", images=[CardImage(url=shop.PICTURE)], buttons=[track])
            cards = [CardFactory.hero_card(mug), CardFactory.adaptive_card(SURVEY)]
            await context.send_activity(MessageFactory.carousel(cards))
            later = CardAction(type="imBack", title="Not now", value="Not now")
            await context.send_activity(MessageFactory.suggested_actions([later], "What next?"))
        elif line == "track":
            await context.send_activity("It is on its way.")
        elif "person" in line:
            await context.send_activity("One moment.")
            await context.send_activity(Activity(type="event", name="handoff.initiate", value={}))
        else:
            if "Crash" in line:
                await context.send_activity("Your money is on")
            await context.send_activity(shop.chat(chats[context.activity.conversation.id], line))


async def on_error(context, error):
    await context.send_activity("The bot encountered an error or bug.")
    if context.activity.channel_id == "emulator":
        kind = "https://www.botframework.com/schemas/error"
        trace = Activity(type="trace", label="TurnError", value=str(error), value_type=kind)
        await context.send_activity(trace)


async def messages(request):
    activity = Activity().deserialize(await request.json())
    await adapter.process_activity(activity, "", Support().on_turn)
    return web.Response(status=201)


adapter = BotFrameworkAdapter(BotFrameworkAdapterSettings("", ""))
adapter.on_turn_error = on_error
app = web.Application()
app.router.add_post("/api/messages", messages)
web.run_app(app, host="127.0.0.1", port=shop.SIDE_PORT)
