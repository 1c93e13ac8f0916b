import symbiolab


class Wanderer(symbiolab.Learner):
    """It has neither tables nor values."""

    tables = "none"
    compiles = False

    def choose(self, now):
        return now.legal[now.below(len(now.legal))]

    def learn(self, step):
        pass


class WallShy(symbiolab.Learner):
    """Its first action is worth 2, or −5 if a wall is one cell ahead. Its second is worth 1."""

    tables = "none"
    compiles = False

    @classmethod
    def defaults_in(cls, world):
        return {"epsilon": 0.0}

    @classmethod
    def shared_arrays(cls, world, setting):
        return {"wall": symbiolab.Inputs(world).names.index("1 ahead: wall")}

    def action_values(self, seen):
        return [-5.0 if seen.shared.wall in seen.inputs else 2.0, 1.0, 0.0, 0.0]

    def learn(self, step):
        pass


class Rater(symbiolab.Policy):
    def act(self, observation, now):
        return [0.7, 0.1, 0.15, 0.05]


class Driver(symbiolab.Policy):
    def act(self, observation, now):
        return 0
