"""The real event loop on SDL's dummy display, worked as a person would."""

import pygame

from render.state.view import View
from render.window.app import App
from render.window.input.actions import perform
from render.window.loop import Loop, open_window
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.scenarios.reading import scenario_or_world

_KEYS = {"Esc": "escape", "Enter": "return", "?": "/", "plus": "=", "minus": "-"}
_KEYS |= {"PageDown": "page down", "PageUp": "page up"}
_MODIFIERS = {"Ctrl": pygame.KMOD_LCTRL, "Shift": pygame.KMOD_LSHIFT, "Alt": pygame.KMOD_LALT}


def key_event(name):
    *modifiers, key = name.split("+")
    return pygame.Event(
        pygame.KEYDOWN,
        key=pygame.key.key_code(_KEYS.get(key, key.lower())),
        scancode=0,
        mod=sum(_MODIFIERS[each] for each in modifiers),
        unicode=key.lower() if len(key) == 1 else "",
    )


def boards(canvas):
    """Where each map is drawn. The timeline takes the wheel too, but is not as tall."""
    return [
        each.box for each in canvas.regions if each.wheel and each.drag and each.box.height > 60
    ]


class Driver:
    def __init__(self, folder, scenario="garbage", size=(1280, 720), seed=0, layout="debug"):
        scenario = scenario_or_world(scenario) if isinstance(scenario, str) else scenario
        self.folder = folder / "saved"
        run = Timeline(Simulation(scenario, seed))
        self.app = App(run, self.folder, folder / "recovery", View(layout=layout))
        self.loop = Loop(self.app, open_window(self.app.title, size))
        self._closed = False
        pygame.event.clear()
        self.loop.tick()

    @property
    def session(self):
        return self.app.session

    @property
    def simulation(self):
        return self.app.session.simulation

    @property
    def canvas(self):
        return self.loop.screen.canvas

    @property
    def surface(self):
        return self.loop.window.get_surface()

    @property
    def text(self):
        return " ".join(words for words, _ in self.canvas.texts)

    def draw(self, surface=None):
        return self.loop.screen.show(surface or self.surface)

    def perform(self, name):
        perform(self.app, name)

    def post(self, kind, **attributes):
        pygame.event.post(pygame.Event(kind, **attributes))
        self.loop.tick()

    def press(self, *keys):
        """Each key, waiting for whatever it starts."""
        for key in keys:
            pygame.event.post(key_event(key))
            self.loop.tick()
            self.settle()

    def settle(self):
        exporter = self.app.exporter
        while (
            self.session.player.job
            or (self.session.questions.busy and not self.app.editor)
            or (self.session.seeds.plays_at_random and not self.app.editor)
            or self.app.quitting
            or self.loop.has_saved_keys
            or self.session.player.training
            or (exporter.busy and not exporter.recording)
        ):
            self.loop.tick()
        self.loop.tick()

    def wait(self, seconds):
        """Let simulated time pass, in frames of a sixtieth of a second."""
        for _ in range(round(seconds * 60)):
            self.app.update(1 / 60, 10)
        self.draw()

    def wait_for_seeds(self):
        """Let time-lapses, the seeds and whatever awaits them come to their end."""
        while True:
            self.app.update(0.1, 10)
            self.app.runs.sampler.wait()
            session = self.session
            if not (session.player.job or session.player.training or session.seeds.pending):
                break
        self.app.update(0, 10)
        self.app.runs.sampler.wait()
        self.draw()

    def type(self, words):
        for letter in words:
            self.post(pygame.KEYDOWN, key=ord(letter), scancode=0, mod=0, unicode=letter)
            self.post(pygame.TEXTINPUT, text=letter)

    def drag(self, first, *others):
        """Between points in layout units."""
        pixels = [(x * self.canvas.scale, y * self.canvas.scale) for x, y in (first, *others)]
        self.post(pygame.MOUSEBUTTONDOWN, pos=pixels[0], button=1)
        for position in pixels[1:]:
            self.post(pygame.MOUSEMOTION, pos=position)
        self.post(pygame.MOUSEBUTTONUP, pos=pixels[-1], button=1)
        self.settle()

    def click(self, words):
        """On the last text drawn that begins so."""
        self.drag([box for text, box in self.canvas.texts if text.startswith(words)][-1].center)
        self.loop.screen.point_at(None)  # or a hint would appear, if the answer took long
        self.loop.tick()

    def color_at(self, point):
        return tuple(self.surface.get_at([round(each * self.canvas.scale) for each in point]))

    def region(self, hint):
        return next(region.box for region in self.canvas.regions if hint in region.hint)

    def close(self):
        if not self._closed:
            self._closed = True
            self.app.close()
            self.loop.window.destroy()
