import json
import subprocess
import sys
from pathlib import Path


def test_the_gpu_script_runs_on_a_cpu_without_ray_or_mlflow(scenes, tmp_path):
    for name in ("ray", "mlflow"):
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    script = Path(__file__).parents[1] / "benchmarks" / "gpu.py"
    steps = ["children", "neast", "detect"]
    options = ["--device=cpu", "--seconds=2", "--workers=1", "--recipe=default"]
    arguments = [script, scenes, tmp_path, *steps, *options]
    hidden = ["env", f"PYTHONPATH={tmp_path}", sys.executable]
    done = subprocess.run([*hidden, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    children, trained, detected = map(json.loads, done.stdout.splitlines())
    assert children["children"] >= 1 and trained["steps"] >= 1 and detected["images"] >= 1
