"""The `gridscan` command: it serves the dashboard, or with `analyze` works through files."""

import runpy
import sys
from pathlib import Path

from gridscan_core.command.arguments import OVERVIEW, parse
from gridscan_core.command.batch import analyze


def main() -> None:
    first = sys.argv[1:2]
    if first == ["analyze"]:
        sys.exit(analyze(parse(sys.argv[2:])))
    elif first in (["--help"], ["-h"]):
        print(OVERVIEW)
    else:
        serve()


def serve() -> None:
    """`streamlit run` on the dashboard, with any of that command's flags."""
    package = Path(__file__).parent
    installed = package / "dashboard" / "app.py"  # where a wheel puts it; in a checkout it is one folder up
    app = installed if installed.exists() else package.parent / "app.py"
    # Streamlit reads the .streamlit/config.toml beside the app, whatever the working directory.
    sys.argv[1:1] = ["run", str(app)]
    runpy.run_module("streamlit", run_name="__main__")


if __name__ == "__main__":
    main()
