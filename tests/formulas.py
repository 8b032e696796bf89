"""Random formulas over sizes, as Python text: `eval` gives the truth, and the parser builds the dim."""

from hypothesis import strategies as st


def _compound(dims):
    small = st.integers(1, 8)
    return st.one_of(
        st.builds("({} {} {})".format, dims, st.sampled_from("++--*"), dims),
        st.builds("({} {} {})".format, dims, st.sampled_from(["//", "//", "%", "*"]), small),
        st.builds("({} // -{})".format, dims, small),
        st.builds("({} {} (max({}, 0) + 1))".format, dims, st.sampled_from(["//", "%"]), dims),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), dims, dims),
        st.builds("({} if {} else {})".format, dims, _comparisons(dims), dims),
    )


def _comparisons(dims):
    return st.builds("{} {} {}".format, dims, st.sampled_from(["==", "!=", "<", "<=", ">", ">="]), dims)


def dims(names="abc", leaves=7):
    symbols = st.sampled_from(names)
    return st.recursive(symbols | symbols | st.integers(-3, 12).map("({})".format), _compound, max_leaves=leaves)


def conditions(names="abc", leaves=4):
    def joined(parts):
        pairs = st.builds("({} {} {})".format, parts, st.sampled_from(["and", "or"]), parts)
        return pairs | parts.map("(not {})".format)

    return st.recursive(_comparisons(dims(names, leaves)), joined, max_leaves=3)


def truth(text, sizes):
    return eval(text, {"__builtins__": {"min": min, "max": max}}, sizes)
