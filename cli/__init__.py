"""The `primcheck` command."""

import argparse
import json


def main() -> int:
    parser = argparse.ArgumentParser(prog="primcheck")
    parser.add_argument("command", choices=["check"])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    options = parser.parse_intermixed_args()
    from ..api.checking import check
    from ..report.json import document, to_json

    entries = []
    for path in options.files:
        try:
            entries.append(to_json(check(path)))
        except Exception as error:
            finding = {"code": "unreadable", "message": repr(error), "origins": []}
            entries.append({"path": path, "verdict": "unreadable", "diagnostics": [finding]})
    print(json.dumps(document(entries), indent=1))
    return int(any(each["verdict"] == "invalid" for each in entries))
