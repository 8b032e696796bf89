import numpy as np

from primcheck import AbstractTensor
from primcheck.abstract import Span, SymbolKind, fresh_dim, symbol
from primcheck.abstract.conformance import Conformance


def test_sizes_are_evaluated():
    conformance, doubled = Conformance({symbol("n").atom: 3}), AbstractTensor(("2 * n",), "float64")
    assert conformance.fits(doubled, np.zeros(6))
    assert not any(conformance.fits(doubled, each) for each in (np.zeros(5), np.zeros((6, 1)), np.zeros(6, int), None))


def test_a_size_that_the_data_decides_must_stay_the_same():
    conformance, found = Conformance(), AbstractTensor((fresh_dim(SymbolKind.DATA),), "float64")
    assert conformance.fits(found, np.zeros(4)) and not conformance.fits(found, np.zeros(5))


def test_elements_and_ranges_count_only_when_asked_for():
    vector = AbstractTensor((3,), "int64")
    for claim in (vector.holding([0, None, 5]), vector.within(Span(0, 1)), vector.within(Span(0, 5, attained=True))):
        assert Conformance().fits(claim, np.arange(3))
        assert not Conformance(elements=True).fits(claim, np.arange(3))
    assert Conformance(elements=True).fits(vector.within(Span(0, 5)), np.arange(3))
