from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[n,m] [k,2]: torch.cat([x, y]); torch.cat((x, y), -1); torch.stack([x, y], 2); torch.hstack([x, y])
[n,m] [k,2]: torch.vstack([x, y]); torch.dstack([x, y])
[n,2] [k]: torch.cat([x, y]); torch.cat([y, y], 1); torch.column_stack([x, y])
[n,2] [k]: torch.meshgrid(y, x.sum(1), indexing="xy"); torch.meshgrid(x, y)
[n,m]: x.repeat(2, 1); x.repeat(2); x.repeat((x.shape[0] - 2, 1, 2)); x.tile(2); x.repeat_interleave(2)
[n,m]: x.repeat_interleave(x.shape[0] - 2, 1); x.repeat_interleave(torch.tensor([1, 2]), 0)
[n,m]: x.repeat_interleave(torch.tensor([2]), 1, output_size=4); x.roll(1); x.roll((1, -2), (0, 1)); x.roll(1, (0, 1))
[n,m]: x.flip(0, 1); x.flip([0, 0]); x.flip([]); x.fliplr(); x.rot90(); x.rot90(4); x.tril(); x.triu(x.shape[0] - 2)
[n,m]: x.triu_(1); x.diag(); x.diag(1); x.diag_embed(); x.diagflat()
[n]: x.diag(-1); x.tril(); x.diag_embed(1)
[2]: torch.repeat_interleave(torch.tensor([1, 0, 2])); x.repeat_interleave(torch.tensor([1, -1]))
[2]: x.repeat_interleave(torch.tensor([0, 0]))
[]: torch.cat([x, x]); torch.stack([x, x]); x.repeat(2); x.flip(0); x.roll(1); x.repeat_interleave(2)
[]: x.repeat_interleave(2, 0)
[n] [m]: torch.cartesian_prod(x, y); torch.block_diag(x, y.outer(x)); x.repeat_interleave(torch.ones_like(y).long())
[n,m]: x.roll(1, 5); torch.cat([]); torch.cat([x.long(), torch.tensor([])]); torch.concatenate([x, x], axis=1)
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs)


@calls("""
?[2] ![2]: torch.cat([x, y])
?[2,2]: torch.stack([x, x.float()]); x.repeat(1, 2); x.roll(1, 0); x.flip(0); x.tril(); x.diag(); x.diag_embed()
?[2]: torch.meshgrid(x, torch.ones(2), indexing="ij"); torch.ones(2).repeat_interleave(x)
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)
