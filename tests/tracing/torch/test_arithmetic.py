from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[n,3] [m,1]: x + y; torch.sub(x, y, alpha=2); x / y; x // y; x % y; x ** y; x.fmod(y); x.atan2(y); x.add_(y); x.fmax(y)
[n,3] [m,1]: x >= y; x.max(y); x.clamp(y, y + 1); x.lerp(y, 0.3); x.addcdiv(y, y, value=2); x.isclose(y)
[n,3] [m,1]: torch.isin(x, y); x.where(y > 0.5, y); x.masked_fill(y > 0.5, 2); x.masked_fill_(y > 0.5, 2)
[n,3] [m,1]: x.copysign(-y); x.logaddexp(y)
[n] [m]: torch.equal(x, x[:, None]); x.masked_fill(x > 0, y); x.div(y, rounding_mode="trunc"); x.xlogy(y); x.hypot(y)
[n]: 1 - x; 2 / x; 2 ** x; 2 // x; 2 % x; x * x.shape[0]; x / x.shape[0] ** 0.5; x.shape[0] - x; x.clamp(max=x.shape[0])
[n]: torch.where(x > 0.5); x.clamp(); x.__ipow__(2); x.__itruediv__(2); torch.rsub(x, 2, alpha=3); x.float_power(2)
int64[n]: (x + 5) << 1; 8 >> x; (x + 6) & 3; x.__ior__(2); x ** -1; (x - 7).div(2, rounding_mode="trunc"); x // 0
int64[n]: x.mul_(0.5); x.add(1, alpha=0.5); x.masked_fill(x > 0, -inf); x + x.shape[0] / 2; x.byte() + 300
int64[n]: x.byte() - 1 == -1
float16[n]: x.masked_fill(x > 0, -1e9); x.masked_fill(x > 0, -inf); torch.where(x > 0, x, -1e9); x.clamp(max=1e9)
float16[n]: x + 1e9; x ** 1e9; x.add(x, alpha=1e9); x.addcmul(x, x, value=1e9)
[n]: x == None; x != None; x != "a"; x.float_power_(2); x.double().float_power_(2); x.long().clamp(3, 1)
[n]: x.long().clamp(0, inf)
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs)


@calls("""
?[2] ![2]: x + y; x - y; x.mul_(y); x.clamp(y); x.lerp(y, 0.5)
?[2] ![]: x * y; torch.where(x != 0, x, y); x.masked_fill(x != 0, y); x.clamp(y, y)
?[2]: x + 1; x + 1.5; x + True; x.double() * 1j; x.heaviside(x); x.logaddexp2(x); x / x; x // x; x % x; x ** x; x ** 2
?[2]: x ** 0.5; 2 ** x; x < x; x == 1.5; x & x; x << x; x.fmod(x); x.maximum(x); x.fmin(x); x.atan2(x); x.xlogy(x)
?[2]: x.hypot(x); x.logaddexp(x); x.copysign(x); x.logical_or(x); x.clamp(0, 1); x.clamp(min=0.5); x.clamp_min(True)
?[2]: x.addcmul(x, x); x.addcdiv(x, x); x.isclose(x); torch.isin(x, x); torch.where(x, 1, 0.5); x.masked_fill(x, 1)
?[2]: x.div(x, rounding_mode="floor"); x.add(x, alpha=2); 1 - x; x | True
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)
