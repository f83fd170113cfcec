"""Support tickets of an imaginary shop, put together from a few sentences for each topic."""

import json
import random

LABELS = {
    "billing": ["billing", "invoice", "payment"],
    "delivery": ["delivery", "shipping"],
    "account": ["account", "login"],
    "returns": ["returns", "refund"],
}
MISSING = "app problems"  # No label above is for it.

# What happened, a detail, and a request.
_SENTENCES = {
    "billing": (
        "My card was charged twice this month|The invoice shows the wrong VAT number|"
        "You billed me for a plan that I cancelled|The payment failed but the money left my bank|"
        "The price at checkout was lower than what I paid|There is a fee that I do not recognise|"
        "My discount code was not taken off the total|The direct debit went out a week early",
        "My statement lists both amounts|Our bookkeeper noticed it|The total is off by ten euros|"
        "The bank says to ask the merchant|Tax seems to be added twice|I paid by credit card",
        "Please send a corrected receipt|Can you explain the charge|Please credit the amount",
    ),
    "delivery": (
        "My parcel has not arrived|The tracking page has not changed since Monday|"
        "The courier left the box in the rain|My order went to my old address|"
        "The driver says nobody was home|Only one of the two packages came|"
        "The shipment is stuck at customs|Express shipping is taking longer than standard",
        "I waited in all day|The depot does not answer|My neighbours have not seen it|"
        "It is a birthday present|The van never came down our street|It left the depot days ago",
        "Where is it now|Can you deliver on Saturday|Please ask the carrier",
    ),
    "account": (
        "I cannot sign in|The password reset email never comes|My account is locked|"
        "I lost the phone with my verification codes|Someone else logged in as me|"
        "I seem to have two profiles|My username is not recognised|I need a new login email",
        "I have checked the spam folder|The link says that it has expired|My password is correct|"
        "The security question is not mine|I registered years ago|My order history is in there",
        "Can you restore my access|Please verify my identity another way|How do I get back in",
    ),
    "returns": (
        "The jacket is too small|The lamp came with a cracked shade|I was sent the wrong colour|"
        "I sent the boots back two weeks ago|The kettle stopped working after a day|"
        "I changed my mind about the rug|The return label will not print|The shirt has a torn seam",
        "The tags are still on|I kept the original packaging|It does not look like the photo|"
        "It is still under warranty|I have only tried it on|The quality is poor",
        "Can I exchange it|I would like a refund|How do I send it back",
    ),
    MISSING: (
        "The app crashes when I open it|The screen freezes on my tablet|The latest update is buggy|"
        "The Android app shows a blank screen|The iPhone app drains my battery|"
        "Pictures do not load in the app|The app shows error 500|The search button does nothing",
        "I have reinstalled the software|Restarting the device did not help|I cleared the cache|"
        "A screenshot is attached|It began with the new version|My wifi is fine",
        "Is this a known bug|When will it be fixed|Please tell your developers",
    ),
}
_ASIDES = (
    "The parcel was late as well|I also could not log in yesterday|I have already paid|"
    "Otherwise I will return everything|I tried the app first|This is my second message|"
    "I have been a customer for years|Your chat was offline"
)


def tickets(count, seed=0):
    """From each distinct text to its topic."""
    rng, found = random.Random(seed), {}
    while len(found) < count:
        [topic] = rng.choices(list(_SENTENCES), weights=[5, 6, 3, 4, 3])
        event, detail, request = (rng.choice(own.split("|")) for own in _SENTENCES[topic])
        aside = rng.choice(_ASIDES.split("|"))
        end = "." if request.startswith(("Please", "I ")) else "?"
        parts = [f"{event}.", f"{detail}.", f"{aside}.", f"{request}{end}"]
        found[" ".join(part for n, part in enumerate(parts) if not n or rng.random() < 0.6)] = topic
    return found


TICKETS = tickets(300)


def write_corpus(path, texts):
    rows = ({"id": f"T-{1000 + number}", "text": text} for number, text in enumerate(texts))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
