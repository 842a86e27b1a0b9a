"""A bicycle shop's routes. Model-written."""

HOURS = {
    "name": "opening-hours",
    "description": "When the shop is open.",
    "examples": [
        "are you open on Sunday?",
        "what are your opening hours",
        "when do you close today",
        "is the shop open on bank holidays",
        "how late are you open",
        "你们周末开门吗",
    ],
    "reply": "Every day, 9 to 6.",
}
REPAIRS = {
    "name": "repairs",
    "description": "Booking a repair.",
    "examples": [
        "can you fix a flat tyre",
        "my brakes are squeaking, can I bring the bike in",
        "how much is a full service for my bike",
        "do you repair electric bikes",
        "can you repair my bike this week",
        "can you fix the brakes on my bike",
        "my bike needs a repair",
        "can I book my bike in for a service",
    ],
    "reply": "Bring it in: most repairs take a day.",
}
DELIVERY = {
    "name": "delivery",
    "examples": [
        "where is my order",
        "my order has not arrived",
        "when will my order arrive",
        "has my order been shipped",
        "how long does delivery take",
        "when will my parcel be delivered",
        "my parcel has not been delivered",
    ],
    "reply": "Orders arrive within three working days.",
}
PARAPHRASE = "is your shop open on Saturdays?"
