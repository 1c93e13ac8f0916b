import pytest

from sim.inspection.present.choices import table_names
from sim.inspection.present.explanation import explain
from sim.inspection.questions.aliasing import finding_choice_aliasing
from sim.inspection.questions.events import counting_events, listing_events
from sim.inspection.questions.habits import counting_decisions, finding_episode, following_routes
from sim.inspection.questions.no_return import finding_no_return
from sim.inspection.questions.provenance import following_choice
from sim.inspection.questions.searches import finding_costly_choices, finding_misjudgements
from sim.inspection.questions.tables import browsing
from sim.inspection.questions.value_history import choice_values, recording_history
from sim.inspection.questions.what_if import judging_coming_choice, judging_last_choice
from sim.inspection.replays.rescuers import Rescuers
from symbiolab import Run
from tests.helpers import example
from tests.sim.inspection.corridors import timeline_of


def jobs(timeline):
    simulation = timeline.simulation
    return [
        judging_coming_choice(simulation, 1, 5),
        judging_last_choice(timeline, 1, 5),
        finding_misjudgements(timeline, [0, 1], (9, 10), 2),
        finding_costly_choices(timeline, [0, 1], (9, 10), 2),
        finding_no_return(timeline, 1, Rescuers()),
        recording_history(timeline, choice_values(simulation, 1)),
        following_choice(timeline, 1),
        finding_choice_aliasing(timeline, 1),
        following_routes(timeline, (1, 10)),
        listing_events(timeline),
        counting_events(timeline, 1, (1, 10)),
        finding_episode(timeline, "worst"),
        counting_decisions(timeline, 1, (1, 10)),
        browsing(simulation, 1, next(iter(table_names(simulation, 1))), "value"),
    ]


@pytest.mark.parametrize(
    ("scenario", "learner"),
    [
        ("garbage", "team"),
        ("goals", "sociality"),
        ("coins", "symbiotic"),
        (example("StagHunt"), example("InequityAversion")),
    ],
    ids=range(4),
)
def test_no_question_changes_the_run_whether_it_is_finished_or_dropped(scenario, learner, tmp_path):
    run = (
        Run(scenario, learner=learner, settings={"max_steps": 30, "episodes": 20})
        .train(5)
        .forget("b")
        .train(15)
    )
    timeline = timeline_of(run.seek(run.steps - 3), tmp_path)

    def state():
        present = timeline.simulation
        visits = present.state.tables.rows["visits"].tolist()
        return timeline.step, timeline.end, present.digest(), explain(present, 1), visits

    before = state()
    for job in jobs(timeline):
        next(job, None)
        job.close()
    for job in jobs(timeline):
        assert all(0 <= progress <= 1 for progress in job)
    assert state() == before
    timeline.advance(50)
    assert timeline.simulation.digest() == run.step(50).digest()
