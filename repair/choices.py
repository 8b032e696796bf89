"""The choices that a walk makes where a constant can be read in several ways, and the conflicts that refute them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

T = TypeVar("T", bound=Hashable)

Position: TypeAlias = tuple[int, int]  # of a node in the graph, and of a choice among that node's
Picks: TypeAlias = "Mapping[Position, tuple[Hashable, int]]"  # the question, and the option to take for it


class RefusalError(Exception):
    """The model cannot be mended as asked. The message says what stands in the way."""

    def __init__(self, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.help = help


class ConflictError(RefusalError):
    """A walk cannot go on at one node. Other choices on the way to it may do better."""

    def __init__(self, message: str, help: str | None = None, *, value: str | None = None) -> None:
        super().__init__(message, help)
        self.value = value  # where it shows, if that is not at the node that the walk has reached


class Choice(NamedTuple):
    position: Position
    subject: str  # "entry 2 of the shape"
    options: tuple[Hashable, ...]
    likely: int  # so many come first; the rest are tried only to settle a conflict
    taken: int
    is_testable: bool  # whether a run shows that it is right, as for the batch

    @property
    def question(self) -> Hashable:
        return self.subject, self.options

    @property
    def rivals(self) -> list[int]:
        """The options that are as plausible as the one taken."""
        tier = range(self.likely) if self.taken < self.likely else range(self.likely, len(self.options))
        return [option for option in tier if option != self.taken]


class Chooser:
    """Takes the first option, unless it is told otherwise. A repeated layer follows the one before it."""

    def __init__(self, picks: Picks) -> None:
        self.made: list[Choice] = []
        self._picks = picks
        self._precedents: dict[Hashable, int] = {}

    def choose(self, node: int, subject: str, likely: Sequence[T], unlikely: Sequence[T], is_testable: bool) -> T:
        options = tuple(dict.fromkeys([*likely, *unlikely]))
        if len(options) == 1:
            return options[0]
        serial = self.made[-1].position[1] + 1 if self.made and self.made[-1].position[0] == node else 0
        choice = Choice((node, serial), subject, options, len(set(likely)), 0, is_testable)
        question, option = self._picks.get(choice.position, (None, 0))
        if question == choice.question:
            self._precedents[question] = option
        choice = choice._replace(taken=self._precedents.get(choice.question, 0))
        self.made.append(choice)
        return options[choice.taken]
