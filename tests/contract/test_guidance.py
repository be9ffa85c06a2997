"""Slips that other habits lead to get an answer that says what to write here."""

import pickle

import pytest

from lowlevel import ReadRange, build, compute
from tests.support import In, Out, ids


@pytest.mark.parametrize(
    ("slip", "answer"),
    [
        (lambda data, out: data.asDataFrame(), "Did you mean 'as_dataframe'"),
        (lambda data, out: data.dataframe("added"), r"read_for_range\(range\)"),
        (lambda data, out: data.as_dataframe().filter("id > 1"), "It is a handle"),
        (lambda data, out: data.as_arrow().read(ReadRange.PROCESSED), r"read_for_range\(ReadRange\.PROCESSED\)"),
        (lambda data, out: out.write_dataframe(ids(1)), "get_dataframe_writer"),
        (lambda data, out: out.get_dataframe_writer(data.as_arrow()), "not an input or its handle"),
        (lambda data, out: out.get_file_system().write_to("a", b"1"), "takes a function"),
        (lambda data, out: pickle.dumps(out), "cannot go to an executor"),
    ],
)
def test_a_slip_is_answered(store, slip, answer):
    @compute
    def job(data: In, out: Out):
        slip(data, out)

    store.dataset("/in").append(ids(1))
    with pytest.raises(Exception, match=answer):
        build(store, job)
