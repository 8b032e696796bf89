"""Searches the choices for a walk that has no conflict, and makes sure that no other reading fits as well."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from itertools import count, islice

from .choices import Choice, Picks
from .draft import Original
from .walk import Attempt, walk

_MAX_SUSPECTS = 8  # of one conflict
_MAX_WALKS, _MAX_RIVAL_WALKS = 400, 40
_MAX_NODES = 600_000  # walked in all, after the first few walks
_MAX_WALKS_IN_VAIN = _MAX_RIVAL_WALKS  # in a row, none of which comes further. No rival may be cut short by it
_FEWEST_WALKS = 12
_MAX_FAILED_TESTS = 8  # each runs the model several times


def search(original: Original, test: Callable[[Attempt], None]) -> Attempt:
    """An attempt without a conflict, or else the one that came furthest. `test` may give a whole walk a conflict."""
    return _best_first(original, test, {}, None, _MAX_WALKS)


def rivals(found: Attempt) -> Iterator[tuple[Choice, int, Attempt]]:
    """Each other option that fits the whole graph too, of a choice that no run can test."""
    picks = {choice.position: (choice.question, choice.taken) for choice in found.choices}
    firsts = {choice.question: choice for choice in reversed(found.choices) if not choice.is_testable}
    for choice in sorted(firsts.values(), key=lambda choice: choice.position):
        others = {position: pick for position, pick in picks.items() if pick[0] != choice.question}
        for option in choice.rivals:
            changed = others | {choice.position: (choice.question, option)}
            rival = _best_first(found.draft.original, lambda _: None, changed, choice, _MAX_RIVAL_WALKS)
            if rival.conflict is None:
                yield choice, option, rival


def _best_first(
    original: Original, test: Callable[[Attempt], None], start: Picks, pinned: Choice | None, walks: int
) -> Attempt:
    """Changes one choice at a time, first in the walk that came furthest. Those up to `pinned` stay as they are."""
    serial = count()
    queue = [((0, 0), next(serial), start)]
    seen, walked, tested = {frozenset(start.items())}, 0, 0
    best: Attempt | None = None
    improved = 0
    for number in range(walks):
        if number - improved > _MAX_WALKS_IN_VAIN:
            break
        if not queue or tested == _MAX_FAILED_TESTS or (number >= _FEWEST_WALKS and walked > _MAX_NODES):
            break
        (_, cost), _, picks = heapq.heappop(queue)
        attempt = walk(original, picks)
        walked += attempt.reached
        if attempt.conflict is None:
            test(attempt)
            tested += 1
        if attempt.conflict is None:
            return attempt
        if best is None or attempt.reached > best.reached:
            best, cost, improved = attempt, 0, number
        suspects = (each for each in attempt.suspects() if pinned is None or each.position > pinned.position)
        for choice in islice(suspects, _MAX_SUSPECTS):
            for option in range(len(choice.options)):
                changed = {**picks, choice.position: (choice.question, option)}
                if option != choice.taken and (key := frozenset(changed.items())) not in seen:
                    seen.add(key)
                    rank = -attempt.reached, cost + 1 + (option >= choice.likely)
                    heapq.heappush(queue, (rank, next(serial), changed))
    assert best is not None
    return best
