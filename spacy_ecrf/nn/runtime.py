"""ONNX Runtime, made safe to use in any application."""

import ctypes
import os
from typing import Any
from weakref import WeakSet

# Unless this is set while it is imported, it reports usage to Microsoft, from a thread that also
# makes forked children hang at exit.
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_is_users_choice = _NO_TELEMETRY in os.environ
os.environ.setdefault(_NO_TELEMETRY, "1")
try:
    import onnxruntime
finally:
    if not _is_users_choice:
        del os.environ[_NO_TELEMETRY]

_sessions: WeakSet = WeakSet()


def open_session(model: bytes, n_threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = n_threads
    options.log_severity_level = 3
    # Shapes change with every call, and idle workers must not burn the application's cores.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # The fused form of "add, then normalise" is several times slower than its two parts.
    session = onnxruntime.InferenceSession(
        model, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
    _sessions.add(session)
    return session


def _never_free_sessions() -> None:
    """A forked child that frees a session, even at exit, waits for threads that it lacks."""
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_free_sessions)
