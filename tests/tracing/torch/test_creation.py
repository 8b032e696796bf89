from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[n,m]: torch.zeros(x.shape); torch.ones(x.shape[0], 2); torch.zeros(size=(2, x.shape[0] - 2)); torch.ones(())
[n,m]: x.new_ones(3, x.size(1)); torch.full(x.shape, x.shape[0]); torch.full((2,), 1.5); torch.full((2,), True)
[n,m]: x.new_full((2,), 3); torch.full_like(x, 2); torch.zeros_like(x, dtype=int); torch.eye(*x.shape)
[n,m]: torch.eye(x.shape[0]); torch.zeros(torch.tensor(x.shape[0]), 2); torch.tensor(x.shape)
[n,m]: torch.tensor([[x.shape[0], 0.5]]); torch.tensor([x.sum(), 1]); torch.as_tensor(x, dtype=torch.half)
[n,m]: torch.arange(x.shape[0], x.shape[1]); torch.arange(x.shape[0], 0, -1)
[n,m]: torch.arange(0, x.shape[0], 2, dtype=torch.float32)
[n]: torch.arange(0.5, x.shape[0]); torch.arange(end=x.shape[0]); torch.arange(torch.tensor(x.shape[0]))
[n]: torch.arange(x.shape[0] * 1.0); torch.linspace(0, 1, x.shape[0]); torch.linspace(0, x.shape[0], 3)
[n]: torch.logspace(0, 1, x.shape[0] - 1); torch.tensor(x.shape[0] / 2); torch.hann_window(x.shape[0])
[n]: torch.hamming_window(x.shape[0], False); torch.blackman_window(4); torch.bartlett_window(x.shape[0])
[2]: torch.tensor([]); torch.tensor([[1], [2, 3]]); torch.tensor(True); torch.tensor(range(3)); torch.tensor([1, 2.5])
[2]: x.new_tensor([1]); torch.arange(0, 0.3, 0.1); torch.arange(0, 1, 0.1); torch.arange(1, 2, 0)
[2]: torch.scalar_tensor(2); torch.tril_indices(3, 4, -1)
[n]: torch.full(x.shape, 1e9, dtype=torch.half); x.new(x.shape).shape; x.new((1, 2)); torch.tensor([np.float64(1)])
[n]: torch.tensor(np.int32(1)); torch.tensor(np.ones((2, 3))); torch.as_tensor([np.ones(2, "int32")] * 2)
[n]: x.new(np.int64(2)).shape
[2]: x.new([1, 2]); torch.tensor([300], dtype=torch.uint8); torch.full((2,), 1e9, dtype=torch.half)
[2]: torch.tensor(1e9, dtype=torch.half); torch.full((2,), torch.tensor(2)); torch.full((2,), x.sum().double())
[2]: torch.linspace(0, 10, 4, dtype=torch.int64); torch.triu_indices(2, 2)
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs)


@calls("""
?[2]: torch.ones_like(x); x.new_zeros(2); x.new_full((2,), 1.5); torch.full_like(x, -inf)
?[2]: torch.arange(3, dtype=x.dtype); x.new(2, 3); torch.eye(2, dtype=x.dtype); torch.linspace(0, 1, 3, dtype=x.dtype)
?[2]: torch.tensor([x.sum(), 1.5]); torch.empty_like(x)
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)
