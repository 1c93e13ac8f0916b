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
from sim.inspection.replays.budget import agents_on_show
from sim.inspection.replays.rescuers import Rescuers
from symbiolab import Run, random_map
from tests.helpers import example
from tests.sim.inspection.corridors import timeline_of


def jobs(timeline, agent):
    simulation = timeline.simulation
    searched = agents_on_show(simulation, agent)
    return [
        judging_coming_choice(simulation, agent, 5),
        judging_last_choice(timeline, agent, 5),
        finding_misjudgements(timeline, searched, (9, 10), 2),
        finding_costly_choices(timeline, searched, (9, 10), 2),
        finding_no_return(timeline, agent, Rescuers()),
        recording_history(timeline, choice_values(simulation, agent)),
        following_choice(timeline, agent),
        finding_choice_aliasing(timeline, agent),
        following_routes(timeline, (1, 10), searched),
        listing_events(timeline, searched),
        counting_events(timeline, agent, (1, 10)),
        finding_episode(timeline, "worst"),
        counting_decisions(timeline, agent, (1, 10)),
        browsing(simulation, agent, next(iter(table_names(simulation, agent))), "value"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "learner", "crowd", "agent"),
    [
        ("garbage", "team", None, 1),
        ("goals", "sociality", None, 1),
        ("coins", "symbiotic", None, 1),
        (example("StagHunt"), example("InequityAversion"), None, 1),
        ("garbage", "team", 18, 17),
        ("goals", "sociality", 9, 1),
        ("coins", "symbiotic", 18, 17),
        ("commons", "q", 9, 1),
    ],
    ids=range(8),
)
def test_no_question_changes_the_run_whether_it_is_finished_or_dropped(
    scenario, learner, crowd, agent, tmp_path
):
    scenario = random_map(scenario, 1, rows=12, columns=12) if crowd else scenario
    settings = {"max_steps": 12 if crowd else 30, "episodes": 20}
    run = Run(scenario, learner=learner, settings=settings, population=crowd)
    run.train(5).forget("b").train(15)
    timeline = timeline_of(run.seek(run.steps - 3), tmp_path)

    def state():
        present = timeline.simulation
        visits = present.state.tables.rows["visits"].tolist()
        return timeline.step, timeline.end, present.digest(), explain(present, agent), visits

    before = state()
    for job in jobs(timeline, agent):
        next(job, None)
        job.close()
    for job in jobs(timeline, agent):
        assert all(0 <= progress <= 1 for progress in job)
    assert state() == before
    timeline.advance(50)
    assert timeline.simulation.digest() == run.step(50).digest()
