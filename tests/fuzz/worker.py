"""The process in which ONNX Runtime runs. It reads pickled requests, and answers each run in turn."""

import contextlib
import pickle
import signal
import sys

import onnxruntime

MAX_ELEMENTS = 20_000  # in one result
MAX_BYTES = 3 << 30
MAX_SECONDS = 5
TOO_LARGE = "bad_alloc", "Unable to allocate", "number of elements exceeds the supported range", "array is too big"


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = options.enable_mem_reuse = options.enable_cpu_mem_arena = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"], enable_fallback=0)


def failure(stage, error):
    """A missing kernel or a lack of memory says nothing about the model."""
    is_mute = any(sign in str(error) for sign in ("NOT_IMPLEMENTED", *TOO_LARGE))
    return "mute" if is_mute else stage, str(error)


def outcome(session, feeds):
    try:
        results = session.run(None, feeds)
    except Exception as error:
        return failure("failed", error)
    if any(getattr(each, "size", 0) > MAX_ELEMENTS for each in results):
        return "mute", "a result is too large"
    return "ran", dict(zip([each.name for each in session.get_outputs()], results, strict=True))


def outcomes(model, runs):
    try:
        session = session_of(model)
    except Exception as error:
        return [failure("rejected", error)] * len(runs)
    return (outcome(session, feeds) for feeds in runs)


def serve():
    sys.stdout.buffer.write(b".")  # tells a crash on a model from a failure to start
    sys.stdout.buffer.flush()
    while sys.stdin.buffer.peek(1):
        request = pickle.load(sys.stdin.buffer)
        signal.alarm(MAX_SECONDS)  # its default action ends the process
        for answer in outcomes(*request):
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        signal.alarm(0)


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # not every system has this limit
        resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES, MAX_BYTES))
    serve()
