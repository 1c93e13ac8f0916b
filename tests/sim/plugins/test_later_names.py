"""A class that is older than a name of the contract may use that name for its own ends."""

import pytest

import symbiolab
from symbiolab import Learner, Run, Strategy, UserError, World

FORMS = {
    "method": lambda self, number: number + 1,
    "class method": classmethod(lambda cls, number: number + 1),
    "field": symbiolab.field(3),
    "constant": 3,
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
SHORT = {"max_steps": 4}


def older(base, names, form, **others):
    return type("Older", (base,), {**dict.fromkeys(names.split(), form), **others})


@pytest.mark.slow
@every_form
def test_a_world_keeps_working_and_gives_a_network_the_usual_senses(form):
    plain = older(World, "", form, default_map="a..\n..b")
    world = older(World, "local_senses interchangeable_agents", form, default_map="a..\n..b")
    runs = [Run(each, settings=SHORT) for each in (plain, world)]
    first, second = (symbiolab.Inputs(run.scenario.world).names for run in runs)
    assert first == second
    assert runs[1].train(1).steps == 4
    with pytest.raises(UserError, match="does not say which"):
        Run(world, start_from={"b": (runs[1], "a")})


@every_form
def test_a_learner_learns_as_before(form):
    names = "action_values adapt_to_seat least_epsilon own_arrays shared_arrays view_radius"
    learner = older(Learner, names, form, compiles=False)
    ours, theirs = (Run("goals", learner=each, settings=SHORT).train(3) for each in ("q", learner))
    assert (ours.values("a") == theirs.values("a")).all()
    with pytest.raises(UserError, match=r"'array_parts' already\. Rename yours"):
        Run("goals", learner=older(Learner, "array_parts", form))


def test_a_strategy_is_explained_as_before():
    strategy = older(Strategy, "weight_name", 3, adapt=lambda self, step: None)
    assert "weight on b" in str(Run("coins", strategy=strategy).step().explain("a")).lower()


def test_a_new_method_in_the_wrong_form_gets_a_notice(caplog):
    Run("goals", learner=older(Learner, "shared_arrays", lambda self, world, setting: {}))
    assert "Write it as: @classmethod def shared_arrays(cls, world, setting)" in caplog.text
