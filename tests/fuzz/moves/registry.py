"""The table of moves, and making one of them."""

from ..builder import Unfit

MOVES = {}  # each with its weight
NESTABLE = {}  # those that subgraphs use too
_SINCE = {}  # the first opset for each
_ATTEMPTS = 20


def move(weight=1.0, *, nestable=False, since=0):
    def register(function):
        MOVES[function], _SINCE[function] = weight, since
        if nestable:
            NESTABLE[function] = weight
        return function

    return register


def make_move(b, moves):
    """Leave the nodes of one of `moves` pending. Returns False if none applies."""
    moves = {each: weight for each, weight in moves.items() if _SINCE[each] <= b.opset}
    for chosen in b.chance.choices(list(moves), list(moves.values()), k=_ATTEMPTS):
        b.pending = []
        try:
            chosen(b)
        except Unfit:
            continue
        if b.pending:
            return True
    b.pending = []
    return False
