"""Streamlit's command line, in a process that says on request how many of its texts hold `MARK`."""

import gc
import re
import sys
import threading

from streamlit.web.cli import main

MARK = "private-1234"


def count():
    """It collects no garbage first: that is the app's duty."""
    text, data = re.compile(MARK), re.compile(MARK.encode())
    objects = gc.get_objects()
    seen, found = {*map(id, objects), id(MARK), id(data.pattern)}, 0
    while objects:  # the collector does not list texts, nor the tuples and dicts that hold only texts
        objects = list(
            {id(each): each for each in gc.get_referents(*objects) if id(each) not in seen}.values()
        )
        seen.update(map(id, objects))
        found += sum(bool(text.search(each)) for each in objects if type(each) is str)
        found += sum(bool(data.search(each)) for each in objects if type(each) is bytes)
    return found


def answer():
    for _ in sys.stdin:
        print("count", count(), flush=True)


if __name__ == "__main__":
    threading.Thread(target=answer, daemon=True).start()
    main()
