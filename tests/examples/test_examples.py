import pytest

from gridscan_core.data import Lattice, Stream
from gridscan_core.errors import InputError
from gridscan_core.examples import EXAMPLES, load_example
from gridscan_core.places import Places


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_loads_as_its_kind(name):
    assert isinstance(
        load_example(name), {"lattice": Lattice, "stream": Stream, "map": Places}[EXAMPLES[name].kind]
    )


def test_what_is_said_of_them_is_so():
    nile, jobs = load_example("nile"), load_example("employment")
    assert nile.values[nile.index <= 1898].mean() > nile.values[nile.index > 1898].mean() + 200
    assert (jobs.values[(jobs.index >= "2008-01") & (jobs.index <= "2010-02")].sum(axis=1) > 0).sum() == 1
    assert load_example("snow").values.sum() == 392
    assert list(load_example("seattle").groups) == ["weather"]


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InputError, match="nile"):
        load_example("thames")
