"""Two learners from researchers.py, after the rewrites that their notices suggest and no others."""
import numpy as np
import symbiolab
from symbiolab import Setting


class SarsaLambda(symbiolab.Learner):
    """SARSA(lambda), traces cut at 16 steps. The next action is drawn in learn and kept."""
    starting_memory = {"trace": np.zeros((16, 3), dtype=np.int64), "n": 0, "next": -1}
    settings = (Setting("lam", "lambda", 0.8),)

    def choose(self, now):
        a = int(now.memory["next"])
        if a < 0 or now.evaluating or a not in now.legal:
            return now.epsilon_greedy()
        return a

    def learn(self, step):
        m = step.memory
        q2 = step.read(step.next_state())
        legal = list(step.next_legal)
        if step.uniform() < step.setting("epsilon"):
            a2 = step.pick(legal)
        else:
            best = max([q2[a] for a in legal])
            a2 = step.pick([a for a in legal if q2[a] == best])
        nv = 0.0 if step.terminated else q2[a2]
        g, al = step.setting("gamma"), step.setting("alpha")
        delta = step.reward + g * nv - step.values()[step.action]
        step.update(next_value=nv)
        s, n, e = step.state(), int(m["n"]), 1.0
        for k in range(min(n, 16)):
            e *= g * step.setting("lam")
            s0, s1, a = [int(x) for x in m["trace"][(n - 1 - k) % 16]]
            if (s0, s1) == s and a == step.action:
                continue  # write refuses the choice just made
            step.write((s0, s1), a, step.read((s0, s1))[a] + al * e * delta)
        m["trace"][n % 16] = (s[0], s[1], step.action)
        m["n"] = n + 1
        m["next"] = a2

    def end_episode(self, step):
        step.memory["n"] = 0
        step.memory["next"] = -1


class WoLF(symbiolab.Learner):
    """WoLF-PHC (Bowling and Veloso 2002)."""
    side_tables = ("pi", "mean_pi", "count")
    settings = (Setting("delta_win", "step when winning", 0.05), Setting("delta_lose", "step when losing", 0.2))

    def policy(self, now, name):
        p = now.read(now.state(), name)
        t = sum([p[a] for a in now.legal])
        pi = np.zeros(now.action_count)
        for a in now.legal:
            pi[a] = p[a] / t if t else 1 / len(now.legal)
        return pi

    def choose(self, now):
        if not now.evaluating and now.uniform() < now.setting("epsilon"):
            return now.pick(list(now.legal))
        u = now.uniform()
        pi = self.policy(now, "pi")
        for a in now.legal:
            u -= pi[a]
            if u <= 0:
                break
        return a

    def learn(self, step):
        step.update()
        s, q, legal = step.state(), step.read(step.state()), step.legal
        pi, mean = self.policy(step, "pi"), self.policy(step, "mean_pi")
        c = step.read(s, "count")[0] + 1
        step.write(s, 0, c, "count")
        for a in legal:
            mean[a] += (pi[a] - mean[a]) / c
            step.write(s, a, mean[a], "mean_pi")
        win = sum([pi[a] * q[a] for a in legal]) > sum([mean[a] * q[a] for a in legal])
        d = step.setting("delta_win" if win else "delta_lose")
        best = step.pick([a for a in legal if q[a] == max([q[b] for b in legal])])
        for a in legal:
            if a != best:
                cut = min(pi[a], d / (len(legal) - 1))
                pi[a] -= cut
                pi[best] += cut
        for a in legal:
            step.write(s, a, pi[a], "pi")
