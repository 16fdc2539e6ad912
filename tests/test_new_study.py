"""The worked example of docs/development.md, added to a copy of the package, is a whole study."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import turncoat as tc
from helpers import turncoat

ROOT = Path(__file__).parents[1]
PROGRAM = """
import doctest
import polars as pl
from polars.testing import assert_frame_equal
import turncoat as tc
from maintenance import reference

if __name__ == "__main__":
    corpus = tc.load("games")
    assert "retaliation" in dir(tc.alignment)
    assert doctest.testmod(tc.alignment.reciprocity) == (0, 2)
    assert tc.studies(corpus).filter(study="retaliation").select("topic", "applies").row(0) == ("alignment", True)
    assert "### tc.alignment.retaliation" in reference.page()
    here = [tc.alignment.retaliation(corpus), tc.compare("retaliation", corpus, by="team")]
    here.append(tc.cases("retaliation", corpus))
    from distributed import LocalCluster, get_task_stream
    with LocalCluster(n_workers=1, dashboard_address=None) as cluster, tc.on_dask(cluster) as client:
        with get_task_stream(client) as tasks:
            assert_frame_equal(tc.alignment.retaliation(corpus), here[0])
        assert len(tasks.data) > 1
        assert_frame_equal(tc.compare("retaliation", corpus, by="team"), here[1])
        assert_frame_equal(tc.cases("retaliation", corpus), here[2])
    here[1].write_csv("compared.csv")
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    page = (ROOT / "docs" / "development.md").read_text(encoding="utf-8")
    path, code = re.search(r"Save this one as `(.*?)`:\s*```python\n(.*?)```", page, re.DOTALL).groups()
    for name in ("analysis", "notebooks", "data", "maintenance"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / path).write_text(code, encoding="utf-8")
    tc.simulate_games(24).save(folder / "games")
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder / "analysis")}}


def test_check_lists_it(project):
    assert "yes  retaliation" in turncoat("check", "games", **project).stdout


def test_the_report_draws_it_with_its_cases(project):
    assert turncoat("report", "games", "--out", "out", **project).returncode == 0
    out = project["cwd"] / "out"
    assert "Do players vote against their own accusers?" in (out / "index.html").read_text(encoding="utf-8")
    assert (out / "retaliation.png").stat().st_size
    table, cases = pl.read_csv(out / "retaliation.csv"), pl.read_csv(out / "retaliation.evidence.csv")
    assert cases.height == table["n"].item() > 100
    assert cases["value"].mean() == pytest.approx(table["estimate"].item(), abs=1e-4)


def test_it_is_compared_documented_and_the_same_on_dask(project):
    (project["cwd"] / "use.py").write_text(PROGRAM, encoding="utf-8")
    result = subprocess.run([sys.executable, "use.py"], capture_output=True, text=True, **project)
    assert result.returncode == 0, result.stderr
    row = pl.read_csv(project["cwd"] / "compared.csv").row(0, named=True)
    assert (row["group"], row["reference"]) == ("good", "evil") and row["ci_low"] < row["estimate"] < row["ci_high"]
