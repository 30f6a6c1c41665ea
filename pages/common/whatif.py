"""The kind and size of a change that is put into the visitor's data."""

from typing import Any

from gridscan_core.candidates.shapes import SHAPES
from gridscan_core.simulate.whatif import USUAL_SPREAD
from pages.common.controls import choose, slider, switch


def patch_choice(key: str, **more: Any) -> str:
    return choose("Its shape", key, {name.capitalize(): name for name in SHAPES}, **more)


def whatif_effect(prefix: str) -> dict[str, Any]:
    kinds = {"Level": "mean", "Spread": "spread"}
    change = switch("It changes the", f"{prefix}_change", kinds, width="stretch", of_data=True)
    about = f"Level: in units of the {USUAL_SPREAD}. Spread: 0.5 means half as much again."
    effect = slider("By", f"{prefix}_effect", (0.0, 4.0), 1.5, 0.1, help=about, of_data=True)
    return {"change": change, "effect": effect}
