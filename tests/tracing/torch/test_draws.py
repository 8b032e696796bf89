from torch_tables import agree_on_dtypes, agree_on_sizes, calls


@calls("""
[n,m]: torch.rand(x.shape); torch.randn(x.shape[0], 2); torch.rand_like(x); torch.empty(x.shape)
[n,m]: x.new_empty((2, x.shape[1] - 2)); torch.randint(3, x.shape); torch.randint(1, x.shape[0], (2,))
[n,m]: torch.randint(low=1, high=3, size=(2,)); torch.randint_like(x, 4); torch.randperm(x.shape[0])
[n,m]: torch.normal(x, 1.0); torch.normal(0.0, 1.0, x.shape); torch.normal(x, x.sum(1)); torch.normal(x, -1.0)
[n,m]: x.bernoulli(); x.bernoulli_(0.2); x.bernoulli_(2.0); x.normal_(); x.uniform_(-1, 1); x.uniform_(1, 0)
[n,m]: x.exponential_(); x.random_(3); x.log_normal_(); x.multinomial(2); x.multinomial(2, True)
[n,m]: x.sum(0).multinomial(1); x.random_(); x.multinomial(0)
[n]: torch.full(x.shape, 0.75).bernoulli(); torch.ones_like(x).multinomial(1); torch.normal(x, torch.ones_like(x))
[2]: torch.full((2,), 1.5).bernoulli(); torch.zeros(2).multinomial(1); torch.normal(x, -torch.ones(2))
""")
def test_sizes_and_elements_are_those_of_pytorch(call, specs):
    agree_on_sizes(call, specs, values=False)


@calls("""
?[2]: torch.rand_like(x); torch.randn(2, dtype=x.dtype); torch.randint_like(x, 2); torch.randint_like(x, 300)
?[2]: x.bernoulli_(); x.bernoulli(); x.normal_(); x.uniform_(); x.exponential_(); x.random_(); x.multinomial(1)
?[2]: torch.normal(x, 1.0); torch.randperm(2, dtype=x.dtype)
""")
def test_dtypes_are_those_of_pytorch(call, specs):
    agree_on_dtypes(call, specs)
