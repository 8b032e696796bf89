"""Checks models with two Pythons, and lists those whose reports differ. Exits with 1 if an old onnx is not the cause.

python tools/compare_environments.py OTHER_PYTHON MODEL...
"""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

COMPARED = "verdict", "conditions", "element_conditions", "assumptions", "inputs", "outputs"


def reports(python, models):
    command = [python, "-m", "primcheck", "check", "--format", "json", "--jobs", "1", *models]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["files"]


def outcome(new, old):
    if all(new[key] == old[key] for key in COMPARED):
        return "the same"
    if old["verdict"] == "undecided" and any(each["code"] == "newer-opset" for each in old["diagnostics"]):
        return "undecided, since the opset is too new"
    return "different"


def main(other, *models):
    with ThreadPoolExecutor() as pool:
        pairs = list(zip(*pool.map(reports, (sys.executable, other), (models, models)), strict=True))
    for new, old in pairs:
        if outcome(new, old) != "the same":
            print(f"{new['path']}: {new['verdict']}, then {old['verdict']}: {outcome(new, old)}")
    counts = Counter(outcome(*pair) for pair in pairs)
    print(f"{len(pairs)} models:", "; ".join(f"{count} {what}" for what, count in counts.most_common()))
    return 1 if counts["different"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
