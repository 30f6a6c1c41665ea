import base64
import html
import io
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import gridscan_core as gs
from gridscan_core.report.figures import bands, distributions, lattice, monitor, pairs, paths, series

# Short enough to be shown whole: a tag, a formula and a hover field.
NAME = "<b>$x$%{y}"


def texts(part):
    if isinstance(part, dict | list):
        for each in part.values() if isinstance(part, dict) else part:
            yield from texts(each)
    elif isinstance(part, str):
        yield part


def assert_name_stays_text(figure):
    written = list(texts(json.loads(figure.to_json())))
    assert any(NAME in html.unescape(text) for text in written)
    assert not [
        text for text in written if "<b>" in text or "$x" in text or "$%{y}" in text or ";%{y}" in text
    ]


@pytest.fixture(scope="module")
def stream():
    labels = pd.Index([f"{NAME}{row}" for row in range(60)], name=NAME)
    return gs.Stream(gs.simulate_stream(60, 2, effect=5, start=50).values, (NAME, f"{NAME}2"), labels)


@pytest.mark.parametrize("classes", [{}, {NAME: {0: NAME, 1: "other"}}])
def test_names_stay_text_on_maps(classes):
    values = (np.random.default_rng(0).random((10, 10)) < 0.5) * 1.0
    grid = gs.Lattice(values, (NAME,), gs.Axis(NAME, labels=(NAME,) * 10), gs.Axis(NAME), classes)
    scan = gs.scan_lattice(grid, n_resamples=19)
    assert_name_stays_text(lattice.value_map(grid, lattice.found_outlines(scan), clickable=True))
    assert_name_stays_text(lattice.evidence_map(grid, values, "Score"))
    assert_name_stays_text(lattice.inside_outside(scan.best))


def test_names_stay_text_on_series(stream):
    replay = gs.replay_stream(stream, baseline=50, run_length=50)
    for figure in (
        series.series_chart(stream, [0]),
        series.series_chart(stream, [0, 1], found=gs.detect_changes(stream, n_resamples=19)),
        series.removal_chart(gs.remove_pattern(stream, trend=True), [0]),
        monitor.watched_chart(replay, [0, 1]),
        monitor.evidence_chart(replay),
    ):
        assert_name_stays_text(figure)


def test_names_stay_text_on_pairs_and_evidence(stream):
    data = gs.prepare_stream(stream, n_resamples=19)
    espm, samples, plane = gs.espm_test(data), gs.mst_test(data, [NAME, "b"] * 30), pairs.Plane.of(data)
    trends = gs.spearman_trends(data)
    for figure in (
        pairs.pairs_chart(espm, plane),
        pairs.arcs_chart(espm),
        pairs.groups_chart(samples, plane),
        pairs.distances_chart(samples),
        paths.hotelling_chart(gs.jjs_test(data)),
        paths.trends_chart(trends, 0.05),
        paths.evidence_chart(trends, trends.pvalue < 0.05, ("Chosen", "Not chosen"), 0.05),
    ):
        assert_name_stays_text(figure)


def test_a_long_series_is_thinned_but_keeps_its_spikes():
    values = np.random.default_rng(0).normal(size=(200_001, 1))
    values[[123_457, 200_000], 0] = 50, -60
    values[1_000:3_000] = np.nan
    (line,) = series.series_chart(gs.Stream(values, ("a",), pd.RangeIndex(len(values))), [0]).data
    assert len(line.x) <= series.MOST_POINTS
    assert {123_457, 200_000} <= set(line.x)
    assert np.isnan(line.y).any(), "a gap is not bridged"


def test_a_large_lattice_is_averaged_in_place_and_has_few_click_targets():
    rows, cols = np.indices((600, 900))
    grid = gs.Lattice(1000.0 * rows + cols, y=gs.Axis("y", 50, -0.5), x=gs.Axis("x", 10, 2))
    heat, targets = lattice.value_map(grid, clickable=True).data
    assert heat.z.size <= lattice.MOST_DRAWN
    row, col = (heat.y0 + 7 * heat.dy - 50) / -0.5, (heat.x0 + 9 * heat.dx - 10) / 2
    assert_allclose(heat.z[7, 9], 1000 * row + col)
    assert len(targets.x) <= lattice.MOST_CLICKABLE
    assert_allclose(np.c_[targets.y, targets.x], (50, 10) + targets.customdata[:, :2] * (-0.5, 2))


def test_many_edges_are_thinned(stream):
    edges = np.random.default_rng(0).integers(60, size=(50_000, 2))
    drawn = pairs.Plane.of(gs.prepare_stream(stream)).edges(edges, "red")
    assert pairs.MOST_EDGES / 2 < np.isnan(drawn["x"]).sum() <= pairs.MOST_EDGES


def test_the_maximising_disk_is_drawn_with_a_free_outline_and_a_close_up_keeps_its_coordinates():
    values = gs.simulate_lattice((40, 60), patch="ring", radius=9, center=(12, 45), effect=4).values
    scan = gs.scan_lattice(gs.Lattice(values + np.arange(60) / 9, x=gs.Axis("east", 100, 2)), n_resamples=19)
    outlines = lattice.found_outlines(scan)
    assert [each.name for each in outlines] == ["Found", "Maximising disk"]
    whole, close = (
        lattice.scan_picture(scan, outlines, layer="What is left", focus=focus) for focus in (None, scan.best)
    )
    assert np.array(close.data[0].z).size < values.size == np.array(whole.data[0].z).size
    np.testing.assert_allclose(whole.data[0].z, scan.remainder)
    np.testing.assert_allclose(close.data[-1].x, whole.data[-1].x)


def test_missing_cells_have_a_colour_of_their_own_and_a_key():
    values = np.random.default_rng(0).normal(size=(8, 8))
    assert "Missing" not in [trace.name for trace in lattice.value_map(gs.Lattice(values)).data]
    values[2, 3] = np.nan
    figure = lattice.value_map(gs.Lattice(values))
    (key,) = [trace for trace in figure.data if trace.name == "Missing"]
    assert figure.layout.showlegend
    assert key.marker.color == figure.layout.shapes[0].fillcolor
    assert key.marker.color not in [colour for _, colour in figure.data[0].colorscale]


@pytest.mark.parametrize(("names", "usual"), [("a b c", "c"), ("red green blue", bands.COLOUR)])
def test_the_map_opens_on_the_band_that_the_verdict_names_or_in_colour(names, usual):
    values = np.random.default_rng(0).normal(100, 10, size=(16, 16, 3))
    values[4:10, 4:10, 2] += 60
    region = gs.scan_lattice(gs.Lattice(values, tuple(names.split())), n_resamples=39).best
    assert bands.usual_band(region) == usual
    assert bands.band_choices(region)[usual][0] == 2


@pytest.mark.parametrize("white", [1, 255, 65_535])
def test_a_colour_picture_keeps_its_colours(white):
    values = white * np.array([[[1, 0, 0], [0, 1, 0]], [[0.2, 0.4, 1], [np.nan, 0, 0]]])
    picture = lattice.value_map(gs.Lattice(values, ("red", "green", "blue")), in_colour=True).data[0]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(picture.source.partition(",")[2]))))
    assert pixels.tolist() == [[[255, 0, 0, 255], [0, 255, 0, 255]], [[51, 102, 255, 255], [0, 0, 0, 0]]]


@pytest.mark.parametrize("centre", [0.3, -7e5, 2.0**60])
def test_values_that_differ_only_by_rounding_can_be_drawn(centre):
    values = centre + np.spacing(centre) * np.arange(-1, 2).repeat(20)
    (trace,) = distributions.outlines([("all", "#000000", values)])
    assert sum(trace["y"]) / 2 == pytest.approx(1)


def test_a_value_between_two_gaps_gets_a_dot():
    values = np.c_[[1, np.nan, 2, 3, np.nan, 4, np.nan, 5]]
    _, dots = series.series_chart(gs.Stream(values, ("a",), pd.RangeIndex(8)), [0]).data
    assert (dots.mode, list(dots.x), list(dots.y)) == ("markers", [0, 5, 7], [1, 4, 5])


def test_times_with_an_offset_are_drawn_and_listed_as_written():
    rows = [f"2024-03-01T{hour:02}:30:00+05:30,{hour % 3 + 30 * (hour >= 12)}" for hour in range(24)]
    stream = gs.read_stream(io.BytesIO("\n".join(["time,load", *rows]).encode()))
    figure = series.series_chart(stream, [0])
    assert pd.Timestamp(figure.data[0].x[12]) == pd.Timestamp("2024-03-01 12:30")
    assert "+05:30" in figure.layout.xaxis.title.text
    found = gs.detect_changes(stream, dependence="none", n_resamples=39)
    assert "2024-03-01 12:30:00+05:30" in gs.findings(found)["at"].tolist()
