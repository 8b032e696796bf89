from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[n,m]: x.sum(); x.sum((0, -2)); x.sum(2); x.sum([]); x.mean(0, True); x.prod(1); x.max(); x.min(1)
[n,m]: x.max(0, keepdim=True).indices; x.amax((0, 1)); x.argmax(); x.argmin(1, True); x.argmax(keepdim=True); x.all()
[n,m]: x.any(1); x.any(()); x.aminmax(dim=0); x.var(); x.std(0); x.var(False); x.var(1, False, True)
[n,m]: torch.std_mean(x, dim=1, correction=0); x.logsumexp(1); x.nanmean(0); x.norm(); x.norm(1, 0); x.norm(inf, 1)
[n,m]: x.norm(-1, dim=0); x.norm(dim=(0, 1), keepdim=True); x.norm(0); x.dist(x * 2); torch.linalg.norm(x)
[n,m]: torch.linalg.norm(x, 1); torch.linalg.norm(x, -inf); torch.linalg.norm(x, inf); torch.linalg.norm(x, -1)
[n,m]: torch.linalg.norm(x, 3, 1); torch.linalg.matrix_norm(x); torch.linalg.vector_norm(x, inf); x.count_nonzero(0)
[n,m]: x.trace(); x.cumsum(1); x.cumprod(0); x.logcumsumexp(-1); x.softmax(0); x.log_softmax(-1); x.softmax(2)
[n,m]: x.cumsum(2)
[]: x.sum(0); x.sum(1); x.max(0); x.argmax(-1); x.cumsum(0); x.softmax(0); x.var(0); x.norm(dim=0); x.logsumexp(0)
[]: x.all(0)
[n,m]: x.sum(torch.tensor(0)); x.int().cumsum_(0); x.std([0], correction=x.shape[1]); torch.nn.functional.normalize(x)
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs)


@calls("""
?[2,2]: x.sum(); x.sum(dtype=torch.int32); x.prod(0); x.mean(); x.mean(dtype=torch.float64); x.max(); x.max(0)
?[2,2]: x.amin(0); x.argmax(); x.all(); x.any(0); x.var(); x.logsumexp(0); x.norm(); x.norm(dtype=torch.float32)
?[2,2]: x.cumsum(0); x.softmax(0); x.trace(); x.nansum(); x.nanmean(); x.count_nonzero(); x.logcumsumexp(0)
?[2,2]: x.softmax(0, torch.float32); torch.ones(2).sum(dtype=x.dtype)
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)
