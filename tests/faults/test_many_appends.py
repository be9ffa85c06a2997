from datetime import timedelta

import pytest

from lowlevel import ModificationType, build
from tests.support import copier, ids, ids_in


@pytest.mark.slow
def test_ten_thousand_appends_end_as_one_file_and_a_lagging_consumer_gets_exactly_its_rows(store):
    source = store.dataset("/in")
    for number in range(10_000):
        source.append(ids(number))
        if number == 3_332:
            build(store, copier())

    assert source.compact().merged == 10_000
    store.gc(older_than=timedelta(0))
    assert len(store.storage.list("data")) == 2  # The input's, and the consumer's.
    assert len(source.files()) == 10_000
    store.check()

    [job] = build(store, copier())
    assert (job.inputs[0].type, job.inputs[0].rows_read) == (ModificationType.APPENDED, 6_667)
    assert ids_in(store.dataset("/out")) == list(range(10_000))
