from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[n,m] [k,2]: x @ y; x.mm(y); torch.addmm(y, x, y); torch.addmm(y.sum(0), x, y, beta=2); torch.einsum("ij,jk", x, y); x.kron(y)
[n,m] [k,2]: torch.einsum("...j,jk->k", [x, y]); torch.tensordot(x, y, 1); torch.tensordot(x, y, ([0], [0])); x.inner(y); torch.cdist(x, y)
[n,m] [k]: x @ y; y @ x; x.mv(y); torch.addmv(y, x, y); x.outer(y); torch.linalg.vecdot(x, y); x.bmm(y); torch.tensordot(x, y, 0)
[n] [m]: x.dot(y); x.vdot(y); x.outer(y); x @ y; torch.linalg.cross(x, y); torch.linalg.vecdot(x, y); x.mm(y)
[n,2,3] [m,3,2]: x.bmm(y); x @ y; torch.baddbmm(torch.ones(2), x, y, alpha=2); torch.addbmm(torch.ones(2), x, y); torch.cdist(x, y.mT, 1)
[n,3] [m,3]: torch.linalg.cross(x, y); x.cross(y, dim=1)
[n,m]: x.det(); (x + torch.eye(*x.shape)).inverse(); torch.einsum("ii", x); torch.einsum("ij->j", x)
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs)


@calls("""
?[2,2]: x @ x; x.mm(x); x.addmm(x, x); x.det(); torch.cdist(x, x); x.inner(x); x.kron(x); torch.tensordot(x, x); x @ torch.ones(2, 2)
?[2,2]: torch.einsum("ij,jk", x, x); torch.einsum("ij,jk", x, torch.ones(2, 2)); torch.einsum("ij,ij->ij", x, torch.ones(2, 2))
?[3]: x.dot(x); x.outer(torch.ones(2)); torch.linalg.cross(x, x); torch.linalg.vecdot(x, x); torch.einsum("i->", x)
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)
