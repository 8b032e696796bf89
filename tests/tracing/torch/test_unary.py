from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[3]: x.sin(); x.acos(); x.sinh(); x.atanh(); x.exp(); x.exp2(); x.expm1(); x.log(); x.log2(); x.log1p(); x.sqrt()
[3]: x.rsqrt(); x.reciprocal(); x.sigmoid(); x.tanh(); x.erf(); x.erfc(); x.sinc(); x.deg2rad(); x.abs(); -x; +x
[3]: x.sign(); x.sgn(); x.floor(); x.ceil(); x.trunc(); x.frac(); x.round(); x.round(decimals=1); x.square()
[3]: x.logical_not(); ~x; x.isnan(); x.isinf(); x.isfinite(); x.isneginf(); x.signbit(); x.logit(); x.nan_to_num()
[3]: x.conj(); x.angle(); x.sqrt_(); torch.special.ndtr(x); torch.special.entr(x)
[n] [m]: torch.polar(x, y); torch.complex(x, y).conj(); torch.complex(x, y).abs(); torch.complex(x, -y).angle()
[n]: x.isreal()
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs)


@calls("""
?[2]: x.sin(); x.acos(); x.sinh(); x.atanh(); x.exp(); x.exp2(); x.expm1(); x.log(); x.log2(); x.log1p(); x.sqrt()
?[2]: x.rsqrt(); x.reciprocal(); x.sigmoid(); x.tanh(); x.erf(); x.erfc(); x.sinc(); x.deg2rad(); x.abs(); -x; +x
?[2]: x.sign(); x.sgn(); x.floor(); x.ceil(); x.trunc(); x.frac(); x.round(); x.round(decimals=1); x.square()
?[2]: x.logical_not(); ~x; x.isnan(); x.isinf(); x.isfinite(); x.isneginf(); x.signbit(); x.logit(); x.nan_to_num()
?[2]: x.conj(); x.angle(); x.sqrt_(); torch.special.ndtr(x); torch.special.entr(x)
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)
