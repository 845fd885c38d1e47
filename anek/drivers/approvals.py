"""A run that stops for the user to approve a tool call, shown as two choices."""

from abc import abstractmethod

from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Config
from anek.drivers.reply_builder import ReplyBuilder
from anek.records import ChoicePart

_APPROVE = ChoicePart(text="Approve", payload={"approved": True})
_REJECT = ChoicePart(text="Reject", payload={"approved": False})


def ask_for_approval(reply: ReplyBuilder) -> None:
    reply.pause_calls()
    reply.add(_APPROVE.model_copy())
    reply.add(_REJECT.model_copy())


class ApprovingConversation(Conversation[Config]):
    @abstractmethod
    async def decide(self, is_approved: bool, reply: ReplyBuilder) -> None:
        """Answers every approval that is awaited, and reads the rest of the run."""

    async def click(self, choice: ChoicePart, reply: ReplyBuilder) -> None:
        if choice in (_APPROVE, _REJECT):
            await self.decide(choice == _APPROVE, reply)
        else:
            await super().click(choice, reply)
