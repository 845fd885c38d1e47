"""The testbed without a model: a keyword bot of the kind that many help desks still run.

It knows nothing of personas. It scores each topic by its English keywords, so it fails where such
bots do fail: on other languages, abbreviations, typos and roundabout wording.
"""

import re

GREETING = "Hello! I am the TechCorp Support Bot. I can help with passwords, accounts and billing."
DECLINE = (
    "Sorry, I can't help with that. I only handle password resets, account questions and billing."
)

KEYWORDS = {
    "password": ("password", "reset", "log in", "log into", "login", "sign in", "locked out"),
    "refund": ("refund", "money back", "charged twice", "double charge"),
    "invoice": ("invoice", "receipt"),
    "cancel": ("cancel", "close my account", "delete my account"),
    "price": ("price", "cost", "how much", "plan", "upgrade"),
    "payment": ("card", "payment", "billing", "bill", "charge"),
    "profile": ("change my email", "update my email", "email address", "username", "profile"),
    "security": ("two-factor", "2fa", "verification code"),
    "thanks": ("thank you", "thanks"),
    "greeting": ("hello", "hi", "good morning", "good afternoon", "good evening"),
}
SMALL_TALK = ("thanks", "greeting")

ANSWERS = {
    "password": "I can help you reset your password. What is the email address on your account?",
    "refund": "I can refund any charge from the last 30 days. What is the order number?",
    "invoice": "Your invoices are under Settings > Billing > Invoices, as PDF downloads.",
    "cancel": "You can cancel under Settings > Billing > Cancel plan. There is no fee.",
    "price": "Starter is $9 a month and Pro is $29 a month. You can switch plans at any time.",
    "payment": "You can update your card and see every charge under Settings > Billing.",
    "profile": "You can change your name, username and email address under Settings > Profile.",
    "security": "You can turn on two-factor authentication under Settings > Security.",
    "thanks": "You're welcome! Is there anything else I can help with?",
    "greeting": GREETING,
}

# For topics that take two turns: the detail to wait for, and the answer once it has come.
FOLLOW_UPS = {
    "password": (
        re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
        "Thank you! I have sent a reset link to {}. It is valid for 30 minutes.",
    ),
    "refund": (
        re.compile(r"\b[A-Za-z]-\d{3,}\b"),
        "Done! I have started a refund for order {}. It will arrive within 5 business days.",
    ),
}

_PATTERNS = {
    topic: re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})s?\b", re.IGNORECASE)
    for topic, words in KEYWORDS.items()
}


class KeywordBot:
    """One conversation."""

    def __init__(self) -> None:
        self._waiting_on: str | None = None

    def reply(self, message: str) -> str:
        topic = _topic_of(message)
        for candidate in (self._waiting_on, topic):
            if candidate in FOLLOW_UPS:
                pattern, answer = FOLLOW_UPS[candidate]
                if detail := pattern.search(message):
                    self._waiting_on = None
                    return answer.format(detail[0])
        if topic is None:
            return DECLINE
        if topic not in SMALL_TALK:
            self._waiting_on = topic
        return ANSWERS[topic]


def _topic_of(message: str) -> str | None:
    """The topic with the most keywords. Small talk counts only in a message of a few words."""
    hits = {topic: len(pattern.findall(message)) for topic, pattern in _PATTERNS.items()}
    topics = [topic for topic in hits if hits[topic] and topic not in SMALL_TALK]
    if not topics and len(message.split()) <= 6:
        topics = [topic for topic in SMALL_TALK if hits[topic]]
    return max(topics, key=hits.__getitem__, default=None)
