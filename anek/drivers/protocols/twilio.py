"""`type: twilio`: a messaging webhook. anek plays Twilio: form fields in, TwiML out."""

import hmac
from base64 import b64encode
from typing import Annotated, Any, Literal
from urllib.parse import urlencode, urljoin
from uuid import UUID, uuid4
from xml.etree import ElementTree

from pydantic import Field

from anek.config.agents import RemoteAgent
from anek.drivers.addresses import public_url, under
from anek.drivers.connection import Call
from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, excerpt
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text
from anek.errors import AgentFault, Unmeasured
from anek.inputs.validation import AnyCase
from anek.records import LinkPart

# No country has this code, so a bot that texts back through Twilio's API reaches nobody.
_NOWHERE = "+999"
_MOST_REDIRECTS = 10


class TwilioAgent(RemoteAgent):
    """A Twilio messaging webhook that answers in TwiML."""

    type: Annotated[Literal["twilio"], AnyCase]
    to: str = Field(f"{_NOWHERE}0000000", description="The bot's number, or whatsapp:NUMBER.")
    auth_token: str | None = Field(None, description="Signs each request, as X-Twilio-Signature.")

    def driver(self, entry: AgentEntry) -> "RemoteDriver[TwilioConversation]":
        hint = "A phone number has one conversation with a bot. Remove the step."
        return RemoteDriver(Endpoint(entry, self, lacks={"restart": hint}), TwilioConversation)


class TwilioConversation(Conversation[TwilioAgent]):
    async def open(self) -> None:
        channel = "".join(self.config.to.rpartition(":")[:2])
        self.session_id = f"{channel}{_NOWHERE}{UUID(self.user_id).int % 10**12:012}"

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        form = dict.fromkeys(["MessageSid", "SmsSid", "SmsMessageSid"], f"SM{uuid4().hex}")
        form |= {"AccountSid": "AC" + "0" * 32, "From": self.session_id, "To": self.config.to}
        form = self.with_fields(form | {"Body": line, "NumMedia": "0", "NumSegments": "1"})
        url, method = self.call().url, "POST"
        for _ in range(_MOST_REDIRECTS + 1):
            await self.read(self._signed(method, url, form), reply, lambda _: None)
            if (redirect := self._read(reply.events[-1], reply)) is None:
                return
            url = urljoin(url, (redirect.text or "").strip())
            method = redirect.get("method", "POST").upper()
            if not self.trusts(url):
                shown = public_url(url, self.secrets)
                raise Unmeasured("setup", f"the reply goes on at {shown}, which is another origin")
        raise AgentFault(f"the TwiML redirects more than {_MOST_REDIRECTS} times")

    def _signed(self, method: str, url: str, form: dict[str, Any]) -> Call:
        fields = {name: as_text(value) for name, value in form.items()}
        if method == "GET":
            call, fields = Call(method, under(url, f"?{urlencode(fields)}")), {}
        else:
            call = Call("POST", url, body=fields, as_form=True)
        if token := self.config.auth_token:
            signed = call.url + "".join(name + value for name, value in sorted(fields.items()))
            digest = hmac.digest(token.encode(), signed.encode(errors="replace"), "sha1")
            call.headers = {"X-Twilio-Signature": b64encode(digest).decode()}
        return call

    def _read(self, answer: Event, reply: ReplyBuilder) -> ElementTree.Element | None:
        """Reads one document, up to the <Redirect> that it returns."""
        text = answer.text.strip()
        if self.connection.last_headers.get("content-type", "").startswith("text/plain"):
            reply.message(text)  # Twilio sends plain text as it is.
            return None
        try:
            # TwiML has no DTD, and only a DTD can make a small document grow.
            root = ElementTree.fromstring(text) if text and "<!DOCTYPE" not in text else None
        except (ElementTree.ParseError, ValueError):
            root = None
        if root is None or root.tag != "Response":
            reply.error(f"the answer is not TwiML: {excerpt(text, self.secrets)}")
            return None
        for verb in root:
            if verb.tag == "Redirect":
                return verb
            if verb.tag in ("Message", "Sms") and verb.get("to") in (None, self.session_id):
                _read_message(verb, reply)
            else:
                reply.unread(
                    {**verb.attrib, "text": "".join(verb.itertext())}, f"<{verb.tag}>", "text"
                )
        return None

    def explain_silence(self, reply: ReplyBuilder) -> str | None:
        return ". Its TwiML has no <Message>, and anek cannot see one sent through Twilio's API."


def _read_message(message: ElementTree.Element, reply: ReplyBuilder) -> None:
    pieces = [message.text or ""]
    media: list[str] = []
    for noun in message:
        (media if noun.tag == "Media" else pieces).append("".join(noun.itertext()))
        pieces.append(noun.tail or "")
    reply.message("".join(pieces).strip())
    for url in media:
        reply.add(LinkPart(url=url.strip()))
    reply.end_message()
