from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[n,m]: x.topk(2); x.topk(x.shape[0], 1, False); x.sort(0, True); x.argsort(); x.sort(stable=True, dim=1)
[n,m]: x.kthvalue(2, 0, True); x.median(); x.median(1); x.cummax(1); x.cummin(0); x.diff(); x.diff(2, 0, x, x)
[n,m]: x.diff(prepend=x.sum(0)); x.msort(); x.unique(); x.unique(return_inverse=True, return_counts=True)
[n,m]: torch.bucketize(x, torch.tensor([0.3, 0.6]), right=True)
[2,3]: x.unique(dim=1, return_inverse=True)
[n,3] [m,2]: torch.searchsorted(x.sort()[0], y); torch.searchsorted(x.sum(1).sort()[0], y, side="right")
[n,3] [m,2]: torch.bucketize(y, x)
int64[n]: x.bincount(); (x + 2).bincount(minlength=2); torch.searchsorted(x, 1)
int64[3] [m]: x.bincount(y)
[]: x.topk(1); x.topk(2); x.sort(); x.median(0); x.cummax(0); x.kthvalue(1); x.diff(); x.unique(return_inverse=True)
[n,m]: (x * 3).round().mode(0); x.mode(keepdim=True); x.quantile(0.3); x.quantile(0.9, 1, True)
[n,m]: x.quantile(1.0, keepdim=True); (x * 2).round().unique_consecutive(True, True)
[]: x.mode(); x.quantile(0.5, 0, True)
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs)


@calls("""
?[2]: x.topk(1); x.sort(); x.kthvalue(1); x.median(); x.median(0); x.cummax(0); x.diff(); x.unique(); x.bincount()
?[2]: torch.searchsorted(x, x); torch.bucketize(x, torch.ones(2)); torch.ones(2).long().bincount(x)
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)
