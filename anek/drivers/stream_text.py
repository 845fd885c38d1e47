"""Joins the text of a stream's events, and tells where one message ends and the next begins."""

from anek.drivers import field_names as names
from anek.drivers.errors_as_text import is_a_crash
from anek.drivers.errors_in_replies import failure_in
from anek.drivers.events import Event
from anek.drivers.paths import Place
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import swap_text


class StreamText:
    def __init__(self, reply: ReplyBuilder) -> None:
        self.deltas_said = 0
        """How many texts have been added that neither start nor replace a message."""
        self.drafts: list[str] = []
        """The texts that later events replaced."""
        self._reply = reply
        self._deltas: list[str] = []
        self._length = 0
        self._is_partial = False
        self._kinds_of_text: set[str] = set()
        self._message_id: object = None
        self._quotes_its_text: bool | None = None

    @property
    def heard(self) -> str:
        return "".join(self._deltas)

    def begin(self, event: Event, place: Place, kind: set[str], is_last: bool) -> None:
        """Before the texts of each event."""
        fields = event.data if isinstance(event.data, dict) else {}
        message_id = fields.get("message_id") or fields.get("messageId") or self._message_id
        self._is_new_id, self._message_id = message_id != self._message_id, message_id
        self._is_progress = not kind.isdisjoint(names.PROGRESS_KINDS)
        self._is_noise = not kind.isdisjoint(("debug", "log", "trace", "ping", "typing"))
        self._replaces = "replace" in kind
        self._kinds = event.kinds
        is_closing = not kind.isdisjoint(names.END_KINDS) and self._kinds != self._kinds_of_text
        self._may_repeat = is_last or is_closing or (self._is_partial and not fields.get("partial"))
        self._is_partial = fields.get("partial") is True
        self._names = (*event.names, place.path.text)
        self._opens = "message" in kind and not kind.isdisjoint(("start", "begin"))
        if self._opens:
            self._reply.end_message()

    def say(self, text: str) -> None:
        if not text or self._is_noise:
            return
        if self._is_progress:
            self._reply.thought(f"{text}\n", may_be_shown=True)
            return
        if self._replaces:  # As after moderation.
            self.drafts += swap_text(self._reply, [text])
            self._deltas, self._length = [text], len(text)
            return
        if self._may_repeat and not (text := self._less_what_was_heard(text)):
            return
        if self._deltas and self._starts_a_message(self._deltas[-1], text):
            self._reply.end_message()
        self._deltas.append(text)
        self._length += len(text)
        self._kinds_of_text = self._kinds
        self.deltas_said += not self._opens
        self._reply.text(text)

    def say_more(self, text: str) -> None:
        """For an event that is like the last one in all but its text."""
        self._is_new_id = self._may_repeat = False
        self.say(text)

    def _less_what_was_heard(self, text: str) -> str:
        """A closing event often repeats the whole text, or its last message."""
        if " " in text.strip() and "".join(self._deltas[-len(text) :]).endswith(text):
            return ""
        if 2 * len(text) < self._length:
            return text
        return "" if text.split() == self.heard.split() else text.removeprefix(self.heard)

    def _starts_a_message(self, before: str, text: str) -> bool:
        """Where nothing marks the break, a sentence that another follows with no space shows it."""
        if before[-1] not in ".!?:…。！？" or text.startswith(before):
            return False
        are_deltas = not names.kind_words(self._names).isdisjoint(names.PIECE_KINDS)
        return self._is_new_id or (text[:1].isupper() and " " in before.strip() and not are_deltas)

    def say_bare(self, event: Event) -> None:
        """An event that is itself text: as it is, or as a JSON string if the first one was."""
        is_quoted = event.is_json and isinstance(event.data, str)
        if self._quotes_its_text is None:
            self._quotes_its_text = is_quoted
        text = event.data if is_quoted and self._quotes_its_text else event.text
        goes_on = self._deltas and text.startswith(" ")
        if not goes_on and is_a_crash(text):
            self._reply.error(failure_in(text))
        else:
            self.say(text)
