"""Times and peak memory of everything that a user can do, printed as Markdown. Run it on an idle machine.

    pip install ".[benchmarks,test]"
    python -m benchmarks.speed [peers] [functions] [files] [scale] [compiling] [pages] [crowd] [--only TEXT]

The data come from a fresh seed unless --seed gives one.
"""

import secrets
from argparse import ArgumentParser

from benchmarks.speed import browsers, files, functions, peers

TABLES = {
    "peers": peers.ratios,
    "functions": functions.every_function,
    "files": files.every_format,
    "scale": functions.at_scale,
    "compiling": functions.compiling,
    "pages": browsers.every_page,
    "crowd": browsers.crowd,
}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--only", default="", help="rows whose name holds this text")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}.")
    for table in options.tables:
        TABLES[table](options.seed, options.only)
