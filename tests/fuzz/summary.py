"""What a campaign tried and found, as text."""

from .checks import CHECKS

_VERDICTS = ("valid", "conditional", "invalid", "undecided")


def details(findings):
    """Every count of every check."""
    for check in CHECKS:
        if counts := findings.counts(f"{check}: "):
            yield check
            yield from (f"{count:>12,}  {what}" for what, count in sorted(counts.items()))


def summary(findings):
    tally, runs = findings.tally, findings.counts("runs: ")
    verdicts, covered = findings.counts("reports: verdict "), findings.counts("covered by ")
    departures = findings.counts("runs: departure ")
    rows = {
        "graphs": f"{tally['graphs']:,}, with {tally['nodes']:,} nodes of {len(findings.operators)} operators"
        f" and {tally['functions']:,} local functions",
        "verdicts": ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in _VERDICTS),
        "runs": f"{runs['ran']:,} succeeded, {runs['failed']:,} failed, {runs['rejected']:,} were refused on loading,"
        f" {runs['mute']:,} gave no answer",
        "graphs checked": ", ".join(f"{check} {covered[check]:,}" for check in CHECKS if check in covered),
        "excused": f"{departures.total():,} runs, by {len(departures)} known differences of the runtime",
        "disagreements": f"{len(findings.faulty):,} graphs"
        + "".join(f", seed {seed}" for seed in findings.faulty[:20]),
    }
    return [f"{label:<16}{text}" for label, text in rows.items()]
