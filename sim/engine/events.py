"""What can happen to an agent in a step, as bits of its `events` field."""

MOVED = 1 << 0
BLOCKED_BY_WALL = 1 << 1
BLOCKED_BY_AGENT = 1 << 2
TOO_TIRED = 1 << 3
PICKED_UP = 1 << 4
DELIVERED_OWN = 1 << 5
DELIVERED_OTHER = 1 << 6
CHARGED = 1 << 7
STRANDED = 1 << 8
CLAIMED = 1 << 9
AIM_CHANGED = 1 << 10
EXPLORED = 1 << 11

WORDS = {
    MOVED: "moved",
    BLOCKED_BY_WALL: "was blocked by a wall",
    BLOCKED_BY_AGENT: "was blocked by another agent",
    TOO_TIRED: "had too little energy to act",
    PICKED_UP: "picked up trash",
    DELIVERED_OWN: "delivered to its own place",
    DELIVERED_OTHER: "delivered to another's place",
    CHARGED: "charged",
    STRANDED: "became stranded",
    CLAIMED: "claimed a goal",
    AIM_CHANGED: "changed its aim",
    EXPLORED: "explored",
}


def describe_events(events: int) -> list[str]:
    return [words for event, words in WORDS.items() if events & event]
