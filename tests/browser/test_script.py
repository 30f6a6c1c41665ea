"""The downloaded script, run as the page says, in another folder."""

import shlex
import site
import subprocess
import sys
import sysconfig
import venv

import pandas as pd

import gridscan_core as gs


def as_make_run_leaves_it(folder):
    """A new Python that has the dependencies but not gridscan. It borrows ours, which takes no time."""
    venv.create(folder, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    # A folder that is named in a .pth file has its own .pth files, and so any editable install, ignored.
    (folder / paths["purelib"] / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return f"{paths['scripts']}/python"


def test_the_script_gives_the_numbers_on_the_screen(visitor, tmp_path):
    values = gs.simulate_stream(60, 2, effect=0).values
    (desk := tmp_path / "my desk").mkdir()
    pd.DataFrame({"year": range(1901, 1961), "débit": values[:, 0], "rain": values[:, 1]}).to_csv(
        data := desk / "Jo's river.csv", index=False
    )
    link = {"inject": "A jump", "inject_effect": 2.5, "subgraph": "Spanning trees", "seed": 5}
    visitor.open("stream", series="Upload", series_tab="Share", resamples=199, **link)
    visitor.upload(data.name, data.read_bytes())
    script = visitor.save("Script", desk)
    command = shlex.split(visitor.text(".st-key-command code"))
    assert command == [sys.executable, script.name]
    assert script.name.startswith("what-if-")

    python = as_make_run_leaves_it(tmp_path / "venv")
    bare = subprocess.run(
        [python, "-E", "-c", "from gridscan_core import verdict"], cwd=desk, capture_output=True
    )
    assert bare.returncode
    script.write_text(script.read_text("utf-8").replace("# gs.save_report", "gs.save_report"), "utf-8")
    done = subprocess.run([python, "-EXutf8", script.name], cwd=desk, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    verdict, *_, espm = done.stdout.splitlines()
    assert verdict.startswith("What if")
    assert all(sentence in visitor.verdict for sentence in verdict.split(". "))
    assert f"on its own gives p = {float(espm.split()[-1]):.2g}" in visitor.text()
    for report in (visitor.save("Report", desk), desk / "report.html"):
        assert "Spanning trees, number 1" in report.read_text("utf-8")
