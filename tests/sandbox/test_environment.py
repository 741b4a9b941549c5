import psutil
import pytest

from seewhy.execution.sandbox.process import ChildProcess


@pytest.mark.skipif(not psutil.LINUX, reason="the variable is Linux's")
def test_the_child_gets_the_library_path_and_nothing_else(monkeypatch):
    for name in ("LD_LIBRARY_PATH", "LD_BIND_NOW", "PYTHONPATH", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "/opt/python/lib", prepend=":")
    child = ChildProcess()
    try:
        child.guards()
        environment = psutil.Process(child._process.pid).environ()
    finally:
        child.close()
    assert environment.keys() == {"LD_LIBRARY_PATH", "PYTHONHASHSEED"}
    assert environment["LD_LIBRARY_PATH"].startswith("/opt/python/lib")
