"""Sketches of the three kinds of data, with the truth marked and no axes."""

import numpy as np
import plotly.graph_objects as go

from gridscan_core.inputs.cells import as_lattice
from gridscan_core.io import read_map
from gridscan_core.report.figures.lattice import planted_outline, value_map
from gridscan_core.report.figures.maps import planted_ring, rates_map
from gridscan_core.report.figures.style import DATA, TRUTH, bare, figure, line
from gridscan_core.simulate.lattices import SimulatedLattice
from gridscan_core.simulate.maps import SimulatedMap
from gridscan_core.simulate.streams import SimulatedStream

HEIGHT = 230


def grid_sketch(simulated: SimulatedLattice) -> go.Figure:
    lattice = as_lattice(simulated.values)
    return bare(value_map(lattice, [planted_outline(lattice, simulated.center, simulated.radius)]), HEIGHT)


def map_sketch(simulated: SimulatedMap) -> go.Figure:
    places = read_map(simulated.table)
    return bare(rates_map(places, [planted_ring(places, simulated.center, len(simulated.members))]), HEIGHT)


def series_sketch(simulated: SimulatedStream) -> go.Figure:
    values = simulated.values[:, 0]
    mark = line([simulated.index] * 2, [values.min(), values.max()], TRUTH, width=3, dash="dash")
    return bare(figure([line(np.arange(len(values)), values, DATA), mark]), HEIGHT)
