import os
import re
import subprocess
import sys
from pathlib import Path


def test_the_tutorial_runs_and_the_demo_finds_the_sos_regulon(tmp_path):
    page = (Path(__file__).parents[1] / "docs/tutorial.md").read_text()
    shell, python = ("\n".join(re.findall(f"```{kind}\n(.*?)```", page, re.DOTALL)) for kind in ("sh", "python"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = ["bash", "-ec", f"{shell}\npython - <<'END'\n{python}\nEND"]
    done = subprocess.run(
        script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert "Derived" in done.stderr
    assert all(gene in done.stdout.partition("All hits are in")[0] for gene in ("dinD", "yebG", "cho"))
