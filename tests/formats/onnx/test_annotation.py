import onnx
from onnx_text import model_of

import primcheck as pc

MODEL = """g (float["net.dyn.0",h] x, bool flag) => (float[9] y) <float[7,7] twice> {
    twice = Concat <axis = 1> (x, x)
    found = NonZero (twice)
    y = If (flag) <
        then_branch = a () => (float[] p) { inner = Relu (twice)  p = Neg (inner) },
        else_branch = b () => (float[] q) { q = Abs (twice) }>
}"""


def dims(graph):
    infos = (*graph.value_info, *graph.output)
    return {each.name: [d.dim_param or d.dim_value for d in each.type.tensor_type.shape.dim] for each in infos}


def test_stale_shapes_are_replaced_and_subgraphs_filled_in():
    graph = pc.infer_shapes(model_of(MODEL)).graph
    wide = ["net_dyn_0", "2 * h"]
    assert dims(graph) == {"twice": wide, "found": [2, "n0"], "y": wide}
    assert dims(graph.node[2].attribute[0].g) == {"inner": wide, "p": wide}


def test_nothing_else_changes():
    def without_annotations(model):
        for graph in (model.graph, *(each.g for each in model.graph.node[2].attribute)):
            del graph.value_info[:]
            for output in graph.output:
                output.ClearField("type")
        return model

    model = model_of(MODEL)
    model.doc_string, model.graph.value_info[0].doc_string = "kept", "kept too"
    before = model.SerializeToString()
    annotated = pc.infer_shapes(model)
    assert model.SerializeToString() == before
    assert annotated.graph.value_info[0].doc_string == "kept too"
    assert pc.infer_shapes(annotated) == annotated
    onnx.checker.check_model(annotated, full_check=True)
    assert without_annotations(annotated) == without_annotations(model)


def test_a_declaration_stays_where_nothing_is_inferred():
    model = model_of("g (float[n] x) => (float[k,3] y) { y = com.example.Own (x) }")
    assert pc.infer_shapes(model) == model
