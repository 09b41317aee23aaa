"""Spark forks its Python workers from this process, which spares each of them the imports."""

if __name__ == "__main__":
    import gc
    import sys

    # Spark's archives hold the installed PySpark again, without its bytecode.
    sys.path[:] = [each for each in sys.path if not each.endswith((".zip", ".jar"))]

    import pandas  # noqa: F401
    import pyarrow  # noqa: F401
    from pyspark import daemon

    import scorecheck.evaluation  # noqa: F401

    gc.freeze()
    daemon.manager()
