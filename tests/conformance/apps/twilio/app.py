"""An SMS webhook that checks Twilio's signature when it has a token, and keeps chats by number."""

from collections import defaultdict

import shop
from flask import Flask, abort, request
from twilio.request_validator import RequestValidator
from twilio.twiml.messaging_response import MessagingResponse

app = Flask(__name__)
chats = defaultdict(list)


@app.post("/sms")
def sms():
    line, twiml = request.form["Body"], MessagingResponse()
    if "menu" in line:
        twiml.message("What next?")
        twiml.message("Blue mug").media(shop.PICTURE)
    elif "Pass me on" in line:
        twiml.message("One moment.")
        twiml.redirect("/billing")
    else:
        twiml.message(shop.chat(chats[request.form["From"]], line))
    return str(twiml)


@app.post("/billing")
def billing():
    twiml = MessagingResponse()
    twiml.message("Billing here.")
    return str(twiml)


@app.post("/signed")
def signed():
    signature = request.headers.get("X-Twilio-Signature", "")
    if not RequestValidator("twilio-test-token").validate(request.url, request.form, signature):
        abort(403)
    return sms()


app.run(port=shop.PORT)
