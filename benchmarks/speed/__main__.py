"""python -m benchmarks.speed CORPORA_FOLDER [library] [bot] [scale] [community] [workbook] [developer]"""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

if len(sys.argv) < 2:
    sys.exit(__doc__)
for part in sys.argv[2:] or ["library", "bot", "scale", "community", "workbook", "developer"]:
    with tempfile.TemporaryDirectory() as scratch:
        import_module(f"benchmarks.speed.{part}").run(Path(sys.argv[1]), Path(scratch))
