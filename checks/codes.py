"""The diagnostic codes. A released code keeps its name and its meaning."""

from __future__ import annotations

import enum
from typing import NamedTuple


class Severity(enum.StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Code(NamedTuple):
    severity: Severity
    meaning: str
    example: str
    remedy: str
    raises: type[Exception] = ValueError  # the built-in class that a refused call also belongs to


_ERROR, _WARNING, _NOTE = Severity

CODES: dict[str, Code] = {
    "dim-mismatch": Code(
        _ERROR,
        "Two sizes that an operator needs to be equal differ.",
        "MatMul of float32[batch, 48] and float32[64, 10].",
        "Follow the origins to the weight, constant or layer that set the wrong size.",
    ),
    "broadcast-mismatch": Code(
        _ERROR,
        "Two sizes cannot be broadcast: they differ, and neither is 1.",
        "Add of float32[batch, 56] and float32[batch, 55].",
        "Make the sizes equal, or insert an axis of size 1 where the values should repeat.",
    ),
    "rank-mismatch": Code(
        _ERROR,
        "An input has a number of axes that the operator does not take.",
        "Gemm on float32[batch, 3, 5, 5].",
        "Flatten, squeeze or unsqueeze the input first.",
    ),
    "element-count": Code(
        _ERROR,
        "A new shape does not hold the same number of elements as the old one.",
        "Reshape of float32[batch, 6] to [batch, 4].",
        "Correct the target shape. Compute sizes that vary from the input's shape, not from constants.",
    ),
    "not-divisible": Code(
        _ERROR,
        "A size must be split into equal parts, and does not divide.",
        "Split of 7 columns into 2 outputs; 6 channels in 4 groups.",
        "Pad the input, or change the number of parts.",
    ),
    "window-too-large": Code(
        _ERROR,
        "A convolution, pooling or framing window is larger than its padded input.",
        "A 7 x 7 kernel over float32[1, 3, 5, 5] with no padding.",
        "Give a larger input, add padding, or remove a downsampling step before this node.",
    ),
    "axis-out-of-range": Code(
        _ERROR,
        "An axis names no axis of the input.",
        "Softmax with axis 3 on float32[batch, 10].",
        "Correct the axis, or see whether an earlier node dropped an axis.",
        IndexError,
    ),
    "index-out-of-range": Code(
        _ERROR,
        "An index lies outside the axis that it picks from.",
        "Gather of row 512 from a table of 512 rows.",
        "Enlarge the table, or limit the size that the indices are computed from.",
        IndexError,
    ),
    "invalid-value": Code(
        _ERROR,
        "An input holds a value that the operator does not allow.",
        "A Slice step of 0; a Reshape target with two -1s; a negative size.",
        "Correct the constant, or the computation that gives it.",
    ),
    "invalid-attribute": Code(
        _ERROR,
        "An attribute has a value that the operator does not allow, or that does not fit its inputs.",
        "A stride of 0; a Transpose `perm` that repeats an axis.",
        "Correct the attribute.",
    ),
    "attribute-type": Code(
        _ERROR,
        "An attribute is missing, unknown to the operator, or of the wrong type.",
        "Concat with no `axis`; `axis` given as a float.",
        "Give the attribute as the operator defines it in the model's opset.",
        TypeError,
    ),
    "dtype-mismatch": Code(
        _ERROR,
        "Inputs that must have one dtype have several.",
        "Add of float32[4] and float16[4] in an ONNX model.",
        "Cast one of the inputs, or convert the weight, constant or Cast that was missed.",
        TypeError,
    ),
    "unsupported-dtype": Code(
        _ERROR,
        "An input has a dtype that the operator does not take.",
        "Gather with float32 indices.",
        "Cast the input to one of the dtypes that the message lists.",
        TypeError,
    ),
    "argument-kind": Code(
        _ERROR,
        "An argument is not the kind of value that the operator takes.",
        "A sequence where a tensor is needed; a string passed to `ops.add`.",
        "Pass a tensor, or the kind of value that the message names.",
        TypeError,
    ),
    "arity": Code(
        _ERROR,
        "An operator is given too few or too many inputs or outputs.",
        "MatMul with one input; Stack of an empty list.",
        "Give the inputs that `primcheck ops NAME` lists.",
        TypeError,
    ),
    "conflicting-conditions": Code(
        _ERROR,
        "Each of two requirements can be met, but no input size meets both.",
        "One Reshape needs batch == 1, and a later Concat needs batch == 2.",
        "One of the two nodes holds a stale size. Replace it with one computed from the input's shape.",
    ),
    "declared-dtype": Code(
        _ERROR,
        "The file declares a dtype for a value, and its node produces another. Runtimes refuse to load this.",
        "A Cast to float32 whose output is declared float16.",
        "Correct the node, or rewrite the declarations with `primcheck infer -o`.",
        TypeError,
    ),
    "undefined-value": Code(
        _ERROR,
        "A node or an output uses a name that nothing defines.",
        "A node was cut out, and its consumer still names its output.",
        "Connect the consumer to an existing value.",
    ),
    "duplicate-value": Code(
        _ERROR,
        "Two nodes, inputs or weights define the same name.",
        "Two graphs were merged without renaming their values.",
        "Rename one of the definitions.",
    ),
    "cycle": Code(
        _ERROR,
        "Nodes depend on each other in a circle.",
        "a = Relu(b) and b = Neg(a).",
        "Reconnect one of the nodes that the message lists. Feedback needs a Loop or a Scan.",
    ),
    "recursive-function": Code(
        _ERROR,
        "A function of the model calls itself, directly or through others.",
        "local.Block, whose body holds a local.Block node.",
        "Write the repetition as a Loop.",
    ),
    "malformed": Code(
        _ERROR,
        "A part of the model breaks the rules of its format.",
        "A constant whose data is shorter than its shape; an operator from a domain that is not imported.",
        "Export the model again, or correct the tool that edited it.",
    ),
    "contract-violated": Code(
        _ERROR,
        "The model fails at a size that `--dim` or the configuration says it must accept.",
        "`--dim seq=1..1024` for a model with 512 positions.",
        "Narrow the range, or change the node that the message names.",
    ),
    "output-mismatch": Code(
        _ERROR,
        "At sizes that work, an output lacks the type that `--expect` or the configuration gives it.",
        "`--expect 'logits=float32[batch,1000]'` for a model whose output is float32[1, 1000].",
        "Change the export, or the expected type. In that, `?` stands for any size.",
    ),
    "input-changed": Code(
        _ERROR,
        "In `diff`: an input is gone, renamed, newly needed, or of another dtype or rank. "
        "It is a warning if the input had a default.",
        "After a conversion to float16, `image` no longer takes float32.",
        "Keep the input as it was, or change the model's callers.",
    ),
    "output-changed": Code(
        _ERROR,
        "In `diff`: an output is gone or renamed, or has another type at sizes that both models take.",
        "`logits` was float32[batch, 10], and is now float16[batch, 10].",
        "Keep the output as it was, or change the model's callers.",
    ),
    "sizes-lost": Code(
        _ERROR,
        "In `diff`: the old model works at some sizes, and the new one does not. "
        "It is a warning if that is so only where there is no data, as in an empty batch.",
        "A simplifier has folded the batch size into a Reshape.",
        "Make the new model with that axis dynamic, or say which sizes matter with `--dim`.",
    ),
    "elements-lost": Code(
        _ERROR,
        "In `diff`: an integer input may no longer hold all that it could. "
        "It is a warning if only negative indices are lost.",
        "The embedding table has shrunk from 30522 rows to 30000.",
        "Restore the table, or say which elements matter with `--value`.",
    ),
    "order-changed": Code(
        _WARNING,
        "In `diff`: inputs or outputs have moved, which breaks a caller that goes by position.",
        "`boxes, scores` are now `scores, boxes`.",
        "If callers go by position, as with `session.run(None, ...)`, restore the order.",
    ),
    "interface-note": Code(
        _NOTE,
        "In `diff`: the inputs or outputs have changed in a way that the old model's callers need not notice.",
        "A further output, or a further input that has a default.",
        "Nothing needs doing, unless a caller counts on their number or their names.",
    ),
    "not-compared": Code(
        _NOTE,
        "In `diff`: something rests on the data, or on an assumption, so it was not compared. "
        "It is a warning if only the new model has it.",
        "Both models give as many boxes as NonMaxSuppression keeps.",
        "Run both models on real inputs.",
    ),
    "size-absent": Code(
        _NOTE,
        "The model lacks a size that `--dim` or the configuration names for several models, so that was left out.",
        "`primcheck check models/ --dim seq=1..512`, where one model takes images.",
        "If the model should have this size, look whether its export fixed or renamed it.",
    ),
    "unused-ignore": Code(
        _NOTE,
        "A `# primcheck: ignore` comment, or an entry of `per-node-ignores`, silences nothing in this check.",
        "The entry names a node that a new export has renamed.",
        "Remove it, or correct its place or its code.",
    ),
    "target-version": Code(
        _ERROR,
        "The model's IR version, or one of its opsets, is newer than the target runtime loads.",
        "A model of IR version 10 with `--target onnxruntime==1.17`.",
        "Export with the version that the message names, or use a later release of the runtime.",
    ),
    "target-kernel": Code(
        _ERROR,
        "The target runtime has no kernel for the operator in this opset and these dtypes, so it will not load the "
        "model. It is a warning where the runtime may remove the node first.",
        "Conv on float64.",
        "Cast to a dtype that has a kernel, or use another opset or release.",
    ),
    "target-load": Code(
        _ERROR,
        "The specification allows this, but the target runtime will not load it.",
        "Two nodes of one name; an LSTM with `layout = 1`.",
        "Write it in another form, or use a release that loads it.",
    ),
    "target-run": Code(
        _ERROR,
        "The specification allows this, and the target runtime loads it, but fails when it runs the node.",
        "A dilated Conv with `auto_pad = SAME_UPPER`.",
        "Write the node in another form, or use a release that runs it.",
    ),
    "target-input": Code(
        _ERROR,
        "An input that was given does not fit the model's declaration, so the target runtime would refuse it.",
        "`--input x=[8,3]` for an input that is declared [1, 3].",
        "Give the input as it is declared, or export the model with that axis dynamic.",
    ),
    "undecided-branch": Code(
        _ERROR,
        "Traced Python code needs something that depends on the sizes or on the data. It is a note where the check "
        "has followed a test both ways, and an error where the check cannot go on.",
        "`if x.shape[0] > 8:` gives the note, and `range(x.shape[0])` the error, where the first dim is `batch`.",
        "The note needs nothing. For the error, fix the size or give it a small range.",
    ),
    "no-kernel": Code(
        _ERROR,
        "No kernel is registered that can run the operator on this backend and dtype.",
        "Running a model that holds a com.microsoft operator.",
        "Register a kernel, or choose another backend. Checking needs no kernel.",
        NotImplementedError,
    ),
    "unreadable": Code(
        _ERROR,
        "The file cannot be read as a model.",
        "A Git LFS pointer in place of the model; a download that was cut short.",
        "The message names the cause and what to do about it.",
    ),
    "unknown-operator": Code(
        _WARNING,
        "primcheck has no rule for the operator, so its outputs are unknown and the verdict is undecided. "
        "It is an error if the domain is a standard one, which has no such operator.",
        "`SoftMax` for `Softmax`; an operator of your own domain.",
        "Correct the spelling, or load a rule for it with `--plugin`.",
        NotImplementedError,
    ),
    "newer-opset": Code(
        _WARNING,
        "The model imports an opset newer than the installed `onnx`, so its nodes are not checked and the verdict is "
        "undecided. If `onnx` knows the opset and only primcheck does not, the newest known rules are used.",
        "A model of opset 24, with onnx 1.18.",
        "Upgrade `onnx` and primcheck, or export with an older opset.",
    ),
    "newer-ir-version": Code(
        _WARNING,
        "The model's IR version is newer than both primcheck and the installed `onnx`. "
        "It may hold what neither can read, so the verdict is undecided.",
        "A model of IR version 99.",
        "Upgrade `onnx` and primcheck, or save the model with an older `ir_version`.",
    ),
    "declared-shape": Code(
        _WARNING,
        "The file declares a shape for a value that contradicts the inferred one.",
        "A pooling node was cut out, and the annotation after it still has the pooled size.",
        "Rewrite the declarations with `primcheck infer -o`.",
    ),
    "declared-dim-name": Code(
        _WARNING,
        "An output's dim is declared with the name of an input size that it does not have.",
        "An output declared [batch, seq] whose second size is seq + 1.",
        "Give the output's axis a name of its own in the export.",
    ),
    "baked-size": Code(
        _WARNING,
        "An axis is declared dynamic, but constants hold the model to one size of it. "
        "It is a note if the model runs with other batches, and mixes their samples.",
        "`batch` is dynamic, and a Reshape target holds the constant 1.",
        "Compute the size from the input's shape in the source model, or declare the axis as fixed.",
    ),
    "default-fails": Code(
        _WARNING,
        "The model fails at every size with the default values of its inputs. The report is for other values.",
        "A Reshape target is an input whose default is [4, 4], and the tensor has 6 elements.",
        "Correct the default, or give the input in every run.",
    ),
    "batch-absorbs-size": Code(
        _WARNING,
        "A Reshape has -1 for the batch beside fixed sizes, so other sizes silently move into the batch.",
        "Reshape of [batch, 4, height, width] to [-1, 4, 3, 3].",
        "Put the batch size in the target, and compute the other sizes from the input.",
    ),
    "nonstandard": Code(
        _NOTE,
        "Runtimes accept this, though the specification does not.",
        "A one-element vector where a scalar is specified.",
        "Follow the specification if the model must run on other runtimes.",
    ),
    "internal-error": Code(
        _WARNING,
        "A rule of primcheck or of a plugin crashed on this node. Its outputs are unknown, and the verdict undecided.",
        "A plugin's `infer_shape` raises KeyError.",
        "Report it with the message and the node.",
    ),
    "undecided": Code(
        _NOTE,
        "Whether a node works, or a contract holds, could not be proved or refuted.",
        "MatMul on an input of unknown rank; a Resize by 0.7 of a symbolic size.",
        "Give the missing shapes with `--input`, or fix sizes with `--dim`.",
    ),
    "fails-on-some-data": Code(
        _NOTE,
        "At every size, a node fails on some data that an input may hold. That violates a contract.",
        "Positions are counted over 600 tokens, and the table has 514 rows, so some tokens must be padding.",
        "Use smaller sizes, or keep such data out with `--value`.",
    ),
    "target-refuses": Code(
        _NOTE,
        "The model meets the specification, but the newest known ONNX Runtime would not load or run it on the CPU.",
        "Conv on float64.",
        "Check with `--target onnxruntime`, which gives every reason. For another runtime, ignore this code.",
    ),
    "default-used": Code(
        _NOTE,
        "A shape rests on the default value of an input, and another value may change it.",
        "A Reshape target that is both an initializer and an input.",
        "Remove the initializer from the inputs if it is meant to be constant.",
    ),
    "size-rounds": Code(
        _NOTE,
        "A size is computed in a 16-bit float, so the report holds only for the small sizes that it assumes. "
        "It is a warning if a contract takes in larger ones, and is not proved.",
        "After a conversion to float16, `ceil(n / 2)` is wrong at n = 2049.",
        "Leave the nodes that compute sizes out of the conversion, or bound the size with `--dim`.",
    ),
    "attribute-ignored": Code(
        _NOTE,
        "The same thing is given as an attribute and as an input. The input wins.",
        "Gather with both the `indices` attribute and an indices input.",
        "Drop one of the two.",
    ),
}
