"""The `gridscan` command: `streamlit run` on the dashboard, with any of that command's flags."""

import runpy
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).parent
    installed = package / "dashboard" / "app.py"  # where a wheel puts it; in a checkout it is one folder up
    app = installed if installed.exists() else package.parent / "app.py"
    # Streamlit reads the .streamlit/config.toml beside the app, whatever the working directory.
    sys.argv[1:1] = ["run", str(app)]
    runpy.run_module("streamlit", run_name="__main__")


if __name__ == "__main__":
    main()
