"""How the user's commands reach the agent of the live run, whatever its kind."""

from webtools_gui.agent.engine import Engine
from webtools_gui.agent.events import Event, Status, StatusChanged
from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import ModelCall
from webtools_gui.workbench.commands import CommandQueue


class AgentAdapter:
    """What a workbench needs of its agent. This base class stands for no agent."""

    @property
    def is_active(self) -> bool:
        """Whether there is an agent that can go on."""
        return False

    @property
    def is_acting(self) -> bool:
        """Whether it has the page between commands too."""
        return False

    @property
    def paused_reply(self) -> ModelCall | None:
        """The model call whose reply waits at the pause point."""
        return None

    def edit_reply(self, answer: str) -> None:
        raise RunError("No reply is waiting")

    def release_reply(self) -> None:
        """Let a paused reply go on."""

    def interrupt(self) -> None:
        """Give the page to the user: at once if the agent is deciding, else after its operation."""

    def hand_back(self) -> None:
        """Give the page to the agent."""

    def ask_again(self) -> None:
        """Note that the user has turned its decision down."""

    def dismiss(self) -> None:
        """End its part in the run."""

    async def until_held(self) -> None:
        """Return when it is paused, taken over or gone."""

    def on_event(self, event: Event) -> None:
        """Follow an event of the run, before any subscriber does."""

    def on_command_end(self) -> None:
        """Note that a command has returned."""

    def wake(self) -> None:
        """Have whatever it waits for checked again."""


class BrainAdapter(AgentAdapter):
    """The engine's own brain, which acts only while a command drives it."""

    def __init__(self, engine: Engine, commands: CommandQueue) -> None:
        self._engine = engine
        self._commands = commands
        self._is_driven = False
        self._is_deciding = False

    @property
    def is_active(self) -> bool:
        return bool(self._engine.brain)

    def interrupt(self) -> None:
        if self._is_driven:
            self._engine.halt_requested = self._engine.pause_requested = True
            if self._is_deciding:
                self._commands.interrupt()

    def hand_back(self) -> None:
        self._is_driven = True

    def dismiss(self) -> None:
        self._engine.brain = None

    def on_event(self, event: Event) -> None:
        if isinstance(event, StatusChanged):
            self._is_deciding = event.status is Status.DECIDING
            if self._is_deciding and self.is_active and self._engine.halt_requested:
                self._commands.interrupt()  # It was interrupted just before it began.

    def on_command_end(self) -> None:
        self._is_driven = False
