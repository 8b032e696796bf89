"""The table of moves, and making one of them."""

from ..builder import Unfit

MOVES = {}  # each with its weight
NESTABLE = {}  # those that subgraphs use too
_ATTEMPTS = 20


def move(weight=1.0, *, nestable=False):
    def register(function):
        MOVES[function] = weight
        if nestable:
            NESTABLE[function] = weight
        return function

    return register


def make_move(b, moves):
    """Leave the nodes of one of `moves` pending. Returns False if none applies."""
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
