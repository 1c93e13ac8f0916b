from itertools import count

import pytest

from sim.support import slicing
from sim.support.slicing import SlicedJob, SliceSizer, chained, finish, scaled, silently


def counting(slices, result=None):
    for number in range(slices):
        yield (number + 1) / slices
    return result


def test_a_finished_job_reports_its_progress_and_returns_its_result():
    seen = []
    assert finish(counting(2, "done"), seen.append) == "done"
    assert seen == [0.5, 1]


def test_the_progress_of_a_part_is_scaled_to_the_whole():
    assert list(scaled(counting(2), 0.5, 1)) == [0.75, 1]
    assert list(silently(counting(2), 0.25)) == [0.25, 0.25]
    seen = []
    assert finish(chained([counting(2, "a"), counting(1, "b")]), seen.append) == ["a", "b"]
    assert seen == [0.25, 0.5, 1]


def test_a_sliced_job_stops_before_a_slice_that_would_not_fit(monkeypatch):
    monkeypatch.setattr(slicing, "perf_counter", count().__next__)  # A slice takes one second.
    job = SlicedJob(counting(10, "done"))
    assert not job.work(0)
    assert job.progress == 0.1
    assert not job.work(3.5)
    assert (job.progress, job.result) == (0.4, None)
    assert job.work(100)
    assert job.work(100)
    assert job.result == "done"


def test_a_sliced_job_is_done_when_it_fails():
    job = SlicedJob(1 / number for number in [0])
    with pytest.raises(ZeroDivisionError):
        job.work(1)
    assert job.done


def test_cancelling_a_job_closes_the_job_inside_it():
    inner = counting(10)
    job = SlicedJob(silently(inner))
    job.work(-1)
    job.cancel()
    assert job.done
    assert list(inner) == []


@pytest.mark.parametrize("step_seconds", [1e-6, 1e-4])
def test_slices_settle_at_the_wanted_time(monkeypatch, step_seconds):
    now = 0.0
    monkeypatch.setattr(slicing, "perf_counter", lambda: now)
    sizer = SliceSizer(0.01)
    for _ in range(5):
        with sizer.slice() as steps:
            now += steps * step_seconds
    assert steps * step_seconds == pytest.approx(0.01, rel=0.02)
