from pathlib import Path

from primcheck.checks import CODES

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_explain_gives_the_meaning_an_example_and_the_remedy(primcheck):
    code, said = CODES["baked-size"], primcheck("explain BAKED_SIZE").out
    assert all(part in said for part in (code.meaning, code.example, code.remedy))
    assert [line.split()[0] for line in primcheck("explain").out.splitlines()] == list(CODES)


def test_the_page_of_codes_is_current(primcheck):
    page = (DOCS / "codes.md").read_text("utf-8")
    assert page == primcheck("explain --format markdown").out, (
        "run: primcheck explain --format markdown > docs/codes.md"
    )


def test_every_option_is_documented(primcheck):
    page = (DOCS / "cli.md").read_text("utf-8")
    for command in ("check", "diff", "infer", "run", "server", "explain", "ops"):
        usage = primcheck(f"{command} --help").out.partition("\n\n")[0]
        flags = [word.strip("[]") for word in usage.split() if word.lstrip("[").startswith("--")]
        assert flags
        assert [flag for flag in flags if f"`{flag}" not in page] == []


def test_ops_lists_the_primitives_and_describes_one(primcheck):
    assert {"Stack", "SetSize", "Pad"} <= {line.partition("(")[0] for line in primcheck("ops").out.splitlines()}
    said = primcheck("ops setsize").out
    assert all(part in said for part in ("validate_indices", "set_shape", "int64", "generic"))


def test_ops_knows_the_primitives_of_a_plugin(primcheck):
    Path("mine.py").write_text(
        "import primcheck as pc\nclass Doubled(pc.Primitive):\n  signature = (pc.Operand('x'),)\n"
    )
    assert primcheck("ops doubled --plugin mine.py").out.startswith("Doubled()(x)")
