"""Cases and replies that the tests of evaluations share."""

from tests.support.provider_replies import Say, call, move

LIST = "Possible moves are: e2e4,d2d4"
ASKS = {
    "name": "asks",
    "prompt": "You play White. Your move.",
    "mock_tools": {"get_legal_moves": LIST, "make_move": "Moved pawn from e2 to e4."},
    "expect_order": ["get_legal_moves", "make_move"],
}
TWO_MATES = "6k1/5ppp/8/8/8/8/8/RR4K1 w - - 0 1"


def by_step(*replies):
    """Answers by how many replies the request holds, so that cases can run at once."""
    return lambda seen: replies[sum(one.get("role") == "assistant" for one in seen.messages)]


GOOD = by_step(call("get_legal_moves"), move("e2e4"), Say("I played e4."))
HASTY = by_step(move("e2e4"), Say("Done."))
