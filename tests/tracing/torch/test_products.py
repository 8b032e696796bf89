from torch_calls import agree, torch
from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[n,m] [k,2]: x @ y; x.mm(y); torch.addmm(y, x, y); torch.addmm(y.sum(0), x, y, beta=2); torch.einsum("ij,jk", x, y)
[n,m] [k,2]: x.kron(y); torch.einsum("...j,jk->k", [x, y]); torch.tensordot(x, y, 1); torch.tensordot(x, y, ([0], [0]))
[n,m] [k,2]: x.inner(y); torch.cdist(x, y)
[n,m] [k]: x @ y; y @ x; x.mv(y); torch.addmv(y, x, y); x.outer(y); torch.linalg.vecdot(x, y); x.bmm(y)
[n,m] [k]: torch.tensordot(x, y, 0)
[n] [m]: x.dot(y); x.vdot(y); x.outer(y); x @ y; torch.linalg.cross(x, y); torch.linalg.vecdot(x, y); x.mm(y)
[n,2,3] [m,3,2]: x.bmm(y); x @ y; torch.baddbmm(torch.ones(2), x, y, alpha=2); torch.addbmm(torch.ones(2), x, y)
[n,2,3] [m,3,2]: torch.cdist(x, y.mT, 1)
[n,3] [m,3]: torch.linalg.cross(x, y); x.cross(y, dim=1)
[n,m]: x.det(); torch.linalg.multi_dot([x, x, x.sum(0)]); torch.addr(x, x.sum(1), x.sum(1)); torch.einsum("ii", x)
[n,m]: torch.einsum("ij->j", x)
[n,m]: x.matrix_power(2); torch.linalg.matrix_power(x, 5)
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs)


@calls("""
?[2,2]: x @ x; x.mm(x); x.addmm(x, x); x.det(); torch.eye(2).to(x).inverse(); torch.cdist(x, x, 1); x.inner(x)
?[2,2]: x.kron(x); torch.tensordot(x, x); x @ torch.ones(2, 2); torch.einsum("ij,jk", x, x)
?[2,2]: torch.einsum("ij,jk", x, torch.ones(2, 2)); torch.einsum("ij,ij->ij", x, torch.ones(2, 2))
?[3]: x.dot(x); x.outer(torch.ones(2)); torch.linalg.cross(x, x); torch.linalg.vecdot(x, x); torch.einsum("i->", x)
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)


def test_whether_a_matrix_has_an_inverse_is_left_to_the_data():
    assert agree(lambda x: torch.linalg.inv(x), "[n,m]", sizes=(1, 2, 3), values=False).unchecked
    assert agree(lambda x: torch.ones(2, 2).inverse(), "[2]").verdict == "invalid"
