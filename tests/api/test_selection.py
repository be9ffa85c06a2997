"""`only`, `downstream` and `exclude`, on the graph /in -> /a -> /b -> /c, with /other -> /d and /b + /d -> /e."""

from typing import Annotated

import pytest

from lowlevel import ArgumentError, FoundryInput, FoundryOutput, Input, Output, PipelineError, build, compute, plan
from tests.support import copier, ids


@compute
def join(
    b: Annotated[FoundryInput, Input("/b")],
    d: Annotated[FoundryInput, Input("/d")],
    out: Annotated[FoundryOutput, Output("/e")],
):
    out.get_dataframe_writer(b.as_arrow().read()).write()


PIPELINE = [join, copier("/in", "/a"), copier("/a", "/b"), copier("/b", "/c"), copier("/other", "/d")]


@pytest.fixture(autouse=True)
def inputs(store):
    for path in ("/in", "/other"):
        store.dataset(path).append(ids(1))


def letters(jobs):
    return "".join(sorted(job.transform.output_paths[0][1] for job in jobs))


@pytest.mark.parametrize(
    ("choices", "selected", "forced"),
    [
        ({"targets": ["/b"]}, "ab", "b"),
        ({"targets": ["/b", "join"], "only": True}, "be", "be"),
        ({"targets": ["/b"], "downstream": True}, "abcde", "bce"),
        ({"targets": ["/b"], "downstream": True, "only": True}, "bce", "bce"),
        ({"targets": ["/other"], "downstream": True, "only": True}, "de", "de"),
        ({"exclude": ["/b", "join"]}, "acd", "acd"),
        ({"targets": "join", "exclude": "/b"}, "de", "e"),
        ({"targets": ["/a"], "downstream": True, "exclude": ["/b", "/d"]}, "ace", "ace"),
        ({"targets": ["/a"], "exclude": ["/a"]}, "", ""),
    ],
)
def test_plan_and_build_select_the_same(store, choices, selected, forced):
    build(store, PIPELINE)
    assert letters(plan(store, PIPELINE, **choices)) == selected
    result = build(store, PIPELINE, force=True, **choices)
    assert (letters(result), letters(result.built)) == (selected, forced)


def test_what_is_left_out_stays_stale(store):
    build(store, PIPELINE)
    store.dataset("/in").append(ids(2))
    assert str(build(store, PIPELINE, targets=["/b"], only=True)) == "1 skipped."
    assert letters(job for job in plan(store, PIPELINE) if job.stale_because) == "a"


@pytest.mark.parametrize(
    ("choices", "error", "message"),
    [
        ({"only": True}, ArgumentError, "--only needs a target"),
        ({"downstream": True}, ArgumentError, "--downstream needs a target"),
        ({"exclude": ["jion"]}, PipelineError, "Did you mean 'join'"),
        ({"targets": ["/in"]}, PipelineError, "a target only with --downstream"),
        ({"targets": ["/b"], "only": True}, PipelineError, "copy writes it, but is left out"),
    ],
)
@pytest.mark.parametrize("call", [plan, build])
def test_a_selection_that_cannot_work_is_refused(store, call, choices, error, message):
    with pytest.raises(error, match=message):
        call(store, PIPELINE, **choices)
    assert store.datasets() == ["/in", "/other"]
