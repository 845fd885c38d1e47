"""The custom action that answers whatever no rule does."""

import shop
from rasa_sdk import Action
from rasa_sdk.events import FollowupAction


class AskModel(Action):
    def name(self):
        return "action_ask_model"

    def run(self, dispatcher, tracker, domain):
        roles = {"user": "user", "bot": "assistant"}
        *history, line = (
            {"role": roles[event["event"]], "content": event["text"]}
            for event in tracker.events
            if event["event"] in roles
        )
        dispatcher.utter_message(text=shop.chat(history, line["content"]))
        return [FollowupAction("action_listen")]
