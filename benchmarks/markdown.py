"""Printing tables a line at a time, ready for the docs."""


def line(*cells, digits=2):
    print("| " + " | ".join(c if isinstance(c, str) else f"{c:.{digits}f}" for c in cells) + " |", flush=True)


def header(*titles):
    print()
    line(*titles)
    print("|---" * len(titles) + "|")
