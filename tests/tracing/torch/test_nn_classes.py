"""Every module class of `torch.nn`, in both modes, against real runs."""

import pytest
from torch_calls import Calling, abstract, agree, torch

import primcheck as pc

nn = torch.nn
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
WITHOUT_ARGUMENTS = """
    AlphaDropout CELU Dropout Dropout1d Dropout2d Dropout3d ELU FeatureAlphaDropout Flatten GELU GLU Hardshrink
    Hardsigmoid Hardswish Hardtanh Identity LeakyReLU LogSigmoid LogSoftmax Mish PReLU RReLU ReLU ReLU6 SELU SiLU
    Sigmoid Softmax Softmax2d Softmin Softplus Softshrink Softsign Tanh Tanhshrink
"""
OF_PAIRS = """
    BCELoss BCEWithLogitsLoss CosineSimilarity HingeEmbeddingLoss HuberLoss KLDivLoss L1Loss MSELoss
    MultiLabelSoftMarginLoss PairwiseDistance PoissonNLLLoss SmoothL1Loss SoftMarginLoss
"""
OF_TRIPLES = ["MarginRankingLoss", "TripletMarginLoss", "TripletMarginWithDistanceLoss"]
ROWS, IMAGES, STEPS = "[n,3]", "[n,4,3,w]", "[s,n,4]"
ENCODING, DECODING = nn.TransformerEncoderLayer(4, 2, 8), nn.TransformerDecoderLayer(4, 2, 8)
# The arguments of each class, and then its inputs.
MODULES = {
    **dict.fromkeys(WITHOUT_ARGUMENTS.split(), ((), "[n,2,w]")),
    **dict.fromkeys(OF_PAIRS.split(), ((), ROWS, "[m,3]")),
    **dict.fromkeys(["CrossEntropyLoss", "NLLLoss", "NLLLoss2d", "MultiMarginLoss"], ((), ROWS, "int64[m]")),
    **dict.fromkeys(OF_TRIPLES, ((), ROWS, ROWS, "[m,3]")),
    **dict.fromkeys(["RNN", "GRU", "LSTM"], ((4, 3, 2), STEPS)),
    **dict.fromkeys(["RNNCell", "GRUCell", "LSTMCell"], ((3, 2), "[n,k]")),
    **dict.fromkeys(["PixelShuffle", "PixelUnshuffle", "ChannelShuffle", "LocalResponseNorm"], ((2,), "[n,4,2,w]")),
    **dict.fromkeys(["Upsample", "UpsamplingNearest2d", "UpsamplingBilinear2d"], ((None, 2), IMAGES)),
    **dict.fromkeys(["LayerNorm", "RMSNorm"], ((3,), "[n,k]")),
    **dict.fromkeys(["Embedding", "EmbeddingBag"], ((5, 3), "int64[n,s]")),
    "Bilinear": ((3, 2, 4), ROWS, "[m,2]"),
    "CTCLoss": ((), "[s,2,3]", "int64[2,k]", "int64[2]", "int64[2]"),
    "CosineEmbeddingLoss": ((), ROWS, ROWS, "[m]"),
    "Fold": (((3, 3), 2), "[n,8,k]"),
    "GaussianNLLLoss": ((), ROWS, ROWS, "[n,k]"),
    "GroupNorm": ((2, 4), "[n,4,w]"),
    "Linear": ((3, 2), "[n,k]"),
    "LinearCrossEntropyLoss": ((3, 4), "[n,k]", "int64[m]"),
    "MultiLabelMarginLoss": ((), ROWS, "int64[m,3]"),
    "MultiheadAttention": ((4, 2), STEPS, "[k,n,4]", "[k,n,4]"),
    "Sequential": ((nn.Linear(3, 2), nn.ReLU()), "[n,k]"),
    "SyncBatchNorm": ((4,), IMAGES),
    "Threshold": ((0.5, 2.0), ROWS),
    "Transformer": ((4, 2, 1, 1, 8), STEPS, "[t,n,4]"),
    "TransformerDecoder": ((DECODING, 1), STEPS, "[t,n,4]"),
    "TransformerDecoderLayer": ((4, 2, 8), STEPS, "[t,m,4]"),
    "TransformerEncoder": ((ENCODING, 1), STEPS),
    "TransformerEncoderLayer": ((4, 2, 8), STEPS, "[k,k]"),
    "Unflatten": ((1, (2, -1)), "[n,k]"),
    "Unfold": ((2,), IMAGES),
}
for axes, shape in enumerate(["[n,2,w]", "[n,2,4,w]", "[n,2,4,4,w]"], start=1):
    families = {
        (2,): "AdaptiveAvgPool AdaptiveMaxPool AvgPool MaxPool BatchNorm InstanceNorm",
        (1,): "CircularPad ReflectionPad ReplicationPad ZeroPad",
        (2, 3, 2): "Conv ConvTranspose",
        (2, 2): "ConstantPad LPPool",
    }
    MODULES |= {f"{name}{axes}d": (args, shape) for args, names in families.items() for name in names.split()}
    MODULES[f"MaxUnpool{axes}d"] = (2,), shape, f"int64{shape}"
    if axes > 1:
        MODULES[f"FractionalMaxPool{axes}d"] = (2, 1), shape
WITHOUT_FORWARD = {
    "Container", "Module", "ModuleDict", "ModuleList", "ParameterDict", "ParameterList", "RNNBase", "RNNCellBase",
}  # fmt: skip
CLASSES = {name for name, kind in vars(nn).items() if isinstance(kind, type) and issubclass(kind, nn.Module)}
LAZY = {name for name in CLASSES if name.startswith("Lazy")}  # each becomes one of the others in its first call
UNDECIDED = {"AdaptiveLogSoftmaxWithLoss", "CrossMapLRN2d"}
ON_DEVICES = {"DataParallel"}


def test_every_class_is_accounted_for():
    assert set(MODULES) == CLASSES - WITHOUT_FORWARD - LAZY - UNDECIDED - ON_DEVICES


def _agree(module, *specs, **options):
    return agree(module, *specs, sizes=(1, 2, 4), most=4, **options)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("name", MODULES)
def test_a_module_agrees(name, training):
    args, *specs = MODULES[name]
    is_random = "Fractional" in name or (training and any(part in name for part in ("Dropout", "RReLU", "Transformer")))
    _agree(getattr(nn, name)(*args).train(training), *specs, values=not is_random)


@pytest.mark.parametrize("kind", [nn.RNN, nn.GRU, nn.LSTM])
def test_recurrent_layers_agree_in_both_directions_and_with_a_state(kind):
    layer = kind(2, 3, 2, bias=kind is nn.GRU, batch_first=True, bidirectional=True)
    _agree(Calling(lambda x, h: layer(x, (h, h) if kind is nn.LSTM else h)), "[n,s,2]", "[4,m,3]")
    _agree(layer, "[s,k]")


def test_a_projecting_lstm_agrees():
    layer = nn.LSTM(2, 3, 2, bidirectional=True, proj_size=2)
    _agree(Calling(lambda x, h, c: layer(x, (h, c))), "[s,n,2]", "[4,n,2]", "[4,m,3]")


def test_the_output_of_a_batch_first_layer_cannot_be_viewed_as_rows():
    layer = nn.GRU(2, 3, batch_first=True)
    report = _agree(Calling(lambda x: layer(x)[0].view(-1, 3)), "[n,s,2]")
    assert not report.accepts(n=2, s=2)


def test_attention_agrees_with_masks():
    layer = nn.MultiheadAttention(4, 2, batch_first=True, add_bias_kv=True, add_zero_attn=True).eval()
    _agree(Calling(lambda x, pads, mask: layer(x, x, x, pads, attn_mask=mask)), "[n,s,4]", "[n,k]", "[s,s]")


def test_an_encoder_agrees_with_a_mask_of_padding():
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), 1).eval()
    # The fused path of a real run leaves zeros at the padding.
    _agree(Calling(lambda x, pads: encoder(x, src_key_padding_mask=pads)), "[n,s,4]", "bool[n,k]", values=False)


@pytest.mark.parametrize(
    ("module", "specs"),
    [(nn.AdaptiveLogSoftmaxWithLoss(8, 5, [2]), ["[n,8]", "int64[n]"]), (nn.CrossMapLRN2d(2), ["[n,2,2,2]"])],
)
def test_the_other_classes_raise_no_false_alarm(module, specs):
    assert pc.check(module, *map(abstract, specs)).verdict != "invalid"


def test_each_faulty_layer_of_a_stack_is_reported_once():
    model = nn.Sequential(
        nn.Conv2d(2, 4, 3), nn.BatchNorm2d(5), nn.PReLU(3), nn.GroupNorm(2, 6), nn.ReflectionPad2d(9),
        nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(15, 8), nn.RMSNorm(7), nn.LayerNorm(9),
    )  # fmt: skip
    assert len(pc.check(model, abstract("[n,3,8,8]")).errors) == 8


def test_a_table_of_positions_limits_the_length_and_one_of_tokens_the_ids():
    tokens, positions = nn.Embedding(100, 4), nn.Embedding(512, 4)
    model = Calling(lambda ids: tokens(ids) + positions(torch.arange(ids.shape[1])))
    report = pc.check(model, pc.AbstractTensor(("batch", "seq"), "int64"))
    assert report.accepts(batch=1, seq=512)
    assert not report.accepts(batch=1, seq=513)
    assert [(each.min, each.max) for each in report.element_conditions] == [(0, 99)]
