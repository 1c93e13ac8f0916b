import rates
import symbiolab


class Counting(symbiolab.Learner):
    settings = (symbiolab.Setting("slip", "added to the count in each step", 0.5),)
    starting_memory = {"count": 0}

    def learn(self, step):
        step.memory["count"] += 1 + step.setting("slip")
        step.update()


class Helped(symbiolab.Learner):
    def learn(self, step):
        step.update(rate=rates.RATE)
