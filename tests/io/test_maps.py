"""Tables of places, as people keep them."""

import io

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs
from gridscan_core.errors import AmbiguityError
from gridscan_core.io import kinds_of

TOWNS = gs.simulate_map(30, cases=20.0).table
WEEKS = gs.simulate_map(30, 6, cases=6.0, size=2).table
SPOTS = TOWNS[["x", "y"]]


def file(table, **options):
    return io.BytesIO(table.to_csv(index=False, **options).encode())


def changed(table, row, **values):
    table = table.copy()
    table.loc[row, list(values)] = list(values.values())
    return table


@pytest.mark.parametrize(
    ("cases", "against", "model", "extra"),
    [
        ("Deaths", "Population 2020", "poisson", 0),
        ("observed", "expected", "poisson", 0),
        ("lip cancer", "person-years", "poisson", 0),
        ("positive", "tested", "bernoulli", 0),
        ("cases", "n", "bernoulli", 0),
        ("cases", "controls", "bernoulli", 1),
    ],
)
def test_the_names_of_the_columns_give_the_model(cases, against, model, extra):
    table = TOWNS.assign(rate=TOWNS.cases / TOWNS.population).rename(
        columns={"cases": cases, "population": against}
    )
    places = gs.read_map(file(table, sep=";", decimal=","))
    assert (places.model, places.names) == (model, tuple(TOWNS.place))
    assert places.outcome.tolist() == TOWNS.cases.tolist()
    assert places.population.tolist() == (TOWNS.population + extra * TOWNS.cases).tolist()


@pytest.mark.parametrize(
    ("name", "case", "control"),
    [("type", "Case", "Control"), ("case", 1, 0), ("ill", "yes", "no"), ("cancer", "larynx", "lung")],
)
def test_a_column_of_two_labels_tells_cases_from_controls(name, case, control):
    places = gs.read_map(file(SPOTS.assign(**{name: [case, control, control] * 10})))
    assert (places.model, places.outcome.tolist()) == ("bernoulli", [1, 0, 0] * 10)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (changed(TOWNS, 4, cases=-2), "Row 6 has a negative number in “cases”"),
        (changed(TOWNS, 4, cases=3, population=0), "Row 6 has cases where nobody lives"),
        (
            changed(TOWNS, 4, cases=9, population=8).rename(columns={"population": "trials"}),
            "Row 6 has more cases",
        ),
        (changed(WEEKS, 4, x=1.5), "Row 6 puts “Place 1” at another position than row 2"),
        (TOWNS.head(3), "3 places"),
        (TOWNS.assign(cases=0), "0 cases"),
        (TOWNS.drop(columns="population"), "population or controls"),
        (SPOTS, "as a grid"),
        (TOWNS.assign(rate=TOWNS.cases / TOWNS.population).drop(columns="cases"), "A rate is no substitute"),
        (TOWNS.drop(columns="x"), "coordinates"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_is_refused_with_its_row(table, message):
    with pytest.raises(gs.InputError, match=message):
        gs.read_map(file(table))


def test_maps_beyond_the_limits_are_refused():
    many = pd.DataFrame({"x": np.arange(20_001) ** 0.5, "y": 0.0, "cases": 1, "population": 9})
    long = SPOTS.head(4).merge(pd.Series(pd.date_range("2020", periods=401), name="date"), "cross")
    long = long.assign(cases=1, population=9)
    for table, message in ((many, "20,000 places"), (long, "400 periods")):
        with pytest.raises(gs.InputError, match=message):
            gs.read_map(table)
    assert gs.read_map(long, per="month").shape == (4, 14)


def test_several_measurements_are_a_question():
    table = SPOTS.assign(zinc=np.sin(SPOTS.x), lead=np.cos(SPOTS.y))
    with pytest.raises(AmbiguityError) as question:
        gs.read_map(table)
    assert (question.value.option, question.value.choices) == ("values", ("zinc", "lead"))
    assert gs.read_map(table, values="lead").outcome.tolist() == table.lead.tolist()


def test_counties_that_share_a_name_are_told_apart_by_their_state():
    table = changed(TOWNS, 20, place="Place 1").assign(state=["OH"] * 15 + ["PA"] * 15)
    assert {"Place 1 (OH)", "Place 1 (PA)", "Place 2"} <= set(gs.read_map(table).names)


@pytest.mark.parametrize(
    "labels",
    [
        pd.date_range("2024-01-15", periods=6, freq="7D").strftime("%d/%m/%Y"),
        [8, 9, 10, 11, 12, 13],
        [f"W{week}" for week in range(8, 14)],
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun"],
    ],
)
def test_periods_come_in_order_however_the_rows_do(labels):
    table = WEEKS.assign(week=np.tile(labels, 30)).rename(columns={"week": "period"})
    places = gs.read_map(file(table.sample(frac=1, random_state=0)))
    assert places.total(places.outcome).sum(axis=0).tolist() == WEEKS.groupby("week").cases.sum().tolist()


def test_rows_with_no_cases_may_be_left_unwritten_and_others_may_be_unknown():
    whole = gs.read_map(WEEKS[WEEKS.groupby("place").cases.transform("sum") > 0])
    short = gs.read_map(WEEKS[WEEKS.cases > 0])
    assert short.total(short.population).tolist() == whole.total(whole.population).tolist()
    gapped = gs.read_map(WEEKS.drop(index=7))
    assert gapped.total(gapped.population)[1, 1] == 0


def test_a_population_that_is_repeated_for_each_case_counts_once():
    towns = TOWNS[TOWNS.cases > 0]
    places = gs.read_map(towns.loc[towns.index.repeat(towns.cases)].assign(cases=1).reset_index(drop=True))
    assert places.total(places.population)[:, 0] == pytest.approx(towns.population)


def test_people_with_dates_of_their_own_are_gathered_by_the_calendar():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((300, 2)), columns=["x", "y"]).assign(status=["case", "control"] * 150)
    table["date"] = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(366, size=300), "D")
    assert gs.read_map(table).shape == (300, 12)


def test_a_total_and_a_gap_are_left_out_and_the_verdict_says_so():
    total = pd.DataFrame(
        {"place": ["Total"], "cases": TOWNS.cases.sum(), "population": TOWNS.population.sum()}
    )
    places = gs.read_map(file(pd.concat([changed(TOWNS, 2, cases=np.nan), total])))
    assert len(places) == 29
    assert "Left out 1 row (4)" in gs.verdict(gs.scan_map(places, n_resamples=19)).scope


def test_cases_with_those_at_risk_belong_on_the_map_page_alone():
    assert kinds_of(file(TOWNS)) == kinds_of(file(WEEKS)) == ("map",)
    assert kinds_of(file(SPOTS.assign(type=["case", "control"] * 15))) == ("map",)
    assert kinds_of(file(SPOTS.assign(zinc=np.sin(SPOTS.x))))[:2] == ("map", "lattice")
    assert kinds_of(file(SPOTS))[0] == "lattice"
    with pytest.raises(gs.InputError, match="map"):
        gs.read_lattice(file(TOWNS))
