from torch_tables import agree_on_layout, calls


@calls("""
[2,3,4]: x.mT + 1; x.mT.sin(); x.mT.sum(0); x.mT.max(0)[0]; x.mT.max(x.mT); x.mT.var(0); x.mT.softmax(0); x.mT.cumsum(0)
[2,3,4]: x.mT.argmax(0); x.mT.sort()[0]; x.mT.argsort(); x.mT.topk(2)[0]; x.mT.median(0)[0]; x.mT.cummax(0)[0]
[2,3,4]: x.mT.norm(dim=0); x.mT.logsumexp(0); x.mT.masked_fill(x.mT > 0, 1); torch.where(x.mT > 0, x.mT, 1)
[2,3,4]: x.mT.clamp(0); x.mT.nan_to_num(); x.mT.isclose(x.mT); x.mT.isfinite(); torch.zeros_like(x.mT)
[2,3,4]: torch.ones_like(x.mT, memory_format=torch.contiguous_format); torch.tensor(x.mT); x.mT.new_ones(2, 3)
[2,3,4]: torch.cat([x.mT, x.mT]); torch.stack([x.mT, x.mT]); x.mT.repeat(1, 1, 1); x.mT.tile(2)
[2,3,4]: x.mT.repeat_interleave(2, 0); x.mT.roll(1, 0); x.mT.flip(0); x.mT.tril(); x.mT.diag_embed(); x.diff(); x.mT @ x
[2,3,4]: x[0] @ x.mT; x.mT @ x[0]; torch.cdist(x.mT, x.mT); x.mT.bernoulli(); torch.tensordot(x.mT, x[0], 1)
[2,3,4]: x.mT.lerp(x.mT, 0.5); torch.isin(x.mT, x); x.mT.all(0); x.mT.count_nonzero(0); x.mT.nansum(0)
[2,3,4]: torch.linalg.cross(x.mT, x.mT); torch.linalg.vecdot(x.mT, x.mT, dim=0); torch.bucketize(x.mT, x[0, 0])
[2,3,4]: x.mT.kthvalue(1, 0)[0]; torch.addmm(x[0].T, x[0].T, x[0, :, :3]); torch.baddbmm(x.mT, x.mT, x[..., :3])
[2,3,4]: x.mT.logcumsumexp(0); x.mT.amax(0); x.mT ** 2; 2 ** x.mT; x.mT ** 0; x.mT ** 1; x.mT.float_power(2)
[2,3,4]: x.mT.isnan(); x.mT.deg2rad(); x.mT.long().floor(); 1 / x.mT; x.mT.signbit(); torch.polar(x.mT, x.mT)
[2,3,4]: torch.complex(x.mT, x.mT).abs(); x.mT.unique(return_inverse=True)[1]
[2,4,5,3]: torch.cat([x.movedim(3, 1)] * 2); torch.cat([x.movedim(3, 1), torch.ones(2, 3, 4, 5)])
[2,4,5,3]: x.movedim(3, 1).roll(1, 2); x.movedim(3, 1).tril(); x.movedim(3, 1).softmax(1); x.movedim(3, 1).sum(0, True)
[2,4,5,3]: x.movedim(3, 1).repeat(1, 2, 1, 1); x.movedim(3, 1).repeat_interleave(2, 2)
[2] [3]: torch.meshgrid(x, y, indexing="xy")[0]; x.outer(y); torch.empty(2, 3, 4, 5, memory_format=torch.channels_last)
[2,3,4] [2,4,5]: torch.einsum("bij,bjk->bik", x, y); torch.einsum("bij,bjk->bki", x, y)
[2,3,4] [2,4,5]: torch.einsum("bij,bjk->ibk", x, y); torch.einsum("...ij,...jk->k...i", x, y)
[2,3,4] [2,4,5]: torch.einsum("aij,bjk->aibk", x, y); torch.einsum("aij,bjk->baki", x, y)
[2,3,4] [2,4,5]: torch.einsum("aij,bjk->kbia", x, y); torch.einsum("bij,bjk->kib", x[:1], y)
[2,3,4] [2,4,5]: torch.einsum("aij,bjk->ik", x, y)
""")
def test_the_order_of_axes_in_memory_is_that_of_pytorch(call, specs):
    assert agree_on_layout(call, specs)
