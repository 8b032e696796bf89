"""Findings that have one cause."""

from __future__ import annotations

import attrs

from ...checks import Diagnostic


@attrs.frozen
class Symptom(Diagnostic):
    """A finding that a report shows as one with the others of its cause."""

    cause: str = attrs.field(kw_only=True)  # "`seq` is baked"
    culprit: str = attrs.field(default="", kw_only=True)  # what there is to mend for this one, if that is known

    @staticmethod
    def of(diagnostic: Diagnostic, cause: str, culprit: str = "") -> Symptom:
        return Symptom(**attrs.asdict(diagnostic, recurse=False), cause=cause, culprit=culprit)
