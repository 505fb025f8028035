"""The library's way in: `run_agent`, `run_llm_agent` and the builder behind them."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import ValidationError

from webtools_gui.agent.brain_identity import brain_of, describe_brain
from webtools_gui.agent.breakpoints import Breakpoint, Breakpoints
from webtools_gui.agent.browser_host import UNLIMITED, BrowserHost
from webtools_gui.agent.engine import DEFAULT_MAX_STEPS, Engine
from webtools_gui.agent.events import Listener
from webtools_gui.agent.goal_secrets import is_same_goal
from webtools_gui.agent.sites import offline_site_of
from webtools_gui.brains.brain import Brain
from webtools_gui.brains.llm import LlmBrain
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.access import Credentials, Headers
from webtools_gui.model.errors import RunError
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.run import Run, StopReason
from webtools_gui.model.site import RecordedSite
from webtools_gui.model.text import explain, quote, shorten
from webtools_gui.records.extraction import Schema, json_schema_of
from webtools_gui.records.output import Output
from webtools_gui.records.sinks import Processor, SinkLike, as_sink
from webtools_gui.runs.journal import AgentResult, Journal, new_run_id
from webtools_gui.stores.protocol import RunStore
from webtools_gui.stores.registry import open_store

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class AgentEngine(Engine):
    """An engine with a browser, a store and sinks of its own.

    It releases them when its run ends or fails. To leave a run that is paused, `close()` it, or use it in
    `async with`.
    """

    _resources: AsyncExitStack | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def run(self, *, until: int | None = None) -> AgentResult:
        if self._resources is None:
            if self.journal.run.stop_reason:
                return self.journal.result
            raise RunError("This engine is closed. To resume its run, build another with the same run id.")
        is_paused = False
        try:
            is_paused = (await super().run(until=until)).stop_reason is None
        finally:
            if not is_paused:
                await self.close()
        return self.journal.result

    async def close(self) -> None:
        self.drop()
        resources, self._resources = self._resources, None
        if resources:
            async with resources:
                await self.store_site()


class AgentEngineBuilder:
    """Gathers a run's settings. What is not set comes from the stored run, if there is one."""

    def __init__(self, url: str | None, goal: str | None) -> None:
        self._goal = goal
        self._url = url
        self._run_id: str | None = None
        self._header: dict[str, Any] = {}
        self._brain: Brain | None = None
        self._store: str | RunStore = "memory:"
        self._options: BrowserSessionOptions | None = None
        self._access: dict[str, dict[str, Any] | None] = {}
        self._upload_folder: Path | None = None
        self._cdp_url: str | None = None
        self._session: BrowserSession | None = None
        self._offline: RecordedSite | None = None
        self._output = Output()
        self._breakpoints = Breakpoints()
        self._listener: Listener = lambda event: None

    @classmethod
    def start(cls, url: str | None, goal: str) -> Self:
        """Begin building a new run.

        With no URL, the run begins on a blank page, or wherever the caller's session is.
        """
        return cls(url, goal)

    @classmethod
    def resume(cls, run_id: str) -> Self:
        """Go on with a run that must exist, with its own goal and, unless one is given, rules or model."""
        return cls(None, None).with_run_id(run_id)

    def with_brain(self, brain: Brain) -> Self:
        if not callable(getattr(brain, "decide", None)):
            raise TypeError("A brain needs the method: async def decide(self, state)")
        self._brain = brain
        return self

    def with_llm_brain(self, model: "str | Model", **settings: Any) -> Self:
        """Have a model decide.

        `settings` are those of `LlmBrain`, such as `model_url` and `system_prompt`.
        """
        return self.with_brain(LlmBrain(model, **settings))

    def with_run_store(self, store: str | RunStore) -> Self:
        """A store's URL, or a store that the caller closes."""
        self._store = store
        return self

    def with_run_id(self, run_id: str) -> Self:
        """An id that exists is resumed."""
        self._run_id = run_id
        return self

    def with_max_steps(self, steps: int | None) -> Self:
        return self._with_limit("max_steps", steps)

    def with_max_budget_tokens(self, tokens: int | None) -> Self:
        return self._with_limit("max_budget_tokens", tokens)

    def with_options(self, options: BrowserSessionOptions) -> Self:
        self._options = options
        return self

    def with_cdp_url(self, cdp_url: str | None) -> Self:
        self._cdp_url = cdp_url
        return self

    def with_session(self, session: BrowserSession) -> Self:
        """Run in the caller's session, under its options. It is left open."""
        self._session = session
        return self

    def with_offline_site(self, site: RecordedSite | None) -> Self:
        """Answer the pages from a recorded site. The run fails when it opens a page that is not in it."""
        self._offline = site
        return self

    def with_allowed_hosts(self, *hosts: str) -> Self:
        self._header["allowed_hosts"] = hosts
        return self

    def with_upload_folder(self, folder: Path | None) -> Self:
        """Allow any file in this folder to be uploaded, and no other. The run does not store it."""
        self._upload_folder = folder
        return self

    def with_site_access(
        self,
        http_credentials: Credentials | None = None,
        extra_headers: Headers | None = None,
        secrets: dict[str, str] | None = None,
    ) -> Self:
        """Add to these three of the session's options. The run does not store them."""
        self._access = {
            "http_credentials": http_credentials,
            "extra_headers": extra_headers,
            "secrets": secrets,
        }
        return self

    def with_schema(self, schema: Schema) -> Self:
        """What one record must look like: a pydantic model or a JSON Schema."""
        self._header["record_schema"], self._output.schema = json_schema_of(schema), schema
        return self

    def with_sink(self, sink: SinkLike) -> Self:
        """A sink, a function of a record, or the path of a .jsonl or .csv file."""
        self._output.sinks = [*self._output.sinks, as_sink(sink)]
        return self

    def with_processor(self, processor: Processor) -> Self:
        """A function that changes a record on its way to the sinks, or drops it by returning None."""
        self._output.processors = [*self._output.processors, processor]
        return self

    def with_breakpoints(self, *breakpoints: Breakpoint) -> Self:
        """Add breakpoints. At one of these, `run()` returns with `engine.pending` set."""
        for each in breakpoints:
            self._breakpoints.put(each)
        return self

    def with_listener(self, listener: Listener) -> Self:
        self._listener = listener
        return self

    async def build(self) -> AgentEngine:
        """Open the store and take the run's lease. The browser starts with the first step."""
        if self._brain is None and self._goal is not None:
            raise RunError("The run has no brain: call with_brain or with_llm_brain")
        async with AsyncExitStack() as resources:
            store = self._store
            if isinstance(store, str):
                store = await open_store(store)
                resources.push_async_callback(store.close)
            run_id = new_run_id() if self._run_id is None else self._run_id
            run = Run(id=run_id, goal=self._goal or "", start_url=self._url, max_steps=DEFAULT_MAX_STEPS)
            journal = await Journal.open(store, run)
            resources.push_async_callback(journal.close)
            brain = self._brain_for(journal)
            if brain:
                journal.amend(**self._header, **describe_brain(brain))
            host = BrowserHost(self._options_for(journal.run, brain), self._cdp_url, session=self._session)
            resources.push_async_callback(host.close)
            if offline := brain and (self._offline or await offline_site_of(journal.run, store)):
                if self._session:
                    raise RunError("An offline run needs a session of its own")
                await host.reset(offline)
                journal.amend(offline=offline.run_id)
            resources.push_async_callback(self._output.close)
            journal.amend(viewport=host.options.viewport, allowed_hosts=host.options.allowed_hosts)
            if emulation := host.options.emulation:
                journal.amend(emulation=emulation)
            engine = AgentEngine(
                journal, host.session, breakpoints=self._breakpoints, listener=self._listener
            )
            engine.brain, engine.output, engine.offline = brain, self._output, host.offline
            engine.given_goal = self._goal or ""
            engine.output.schema = self._output.schema or journal.run.record_schema
            engine._resources = resources.pop_all()
        return engine

    def _with_limit(self, name: str, limit: int | None) -> Self:
        if limit is not None and limit < 1:
            raise ValueError(f"{name} must be 1 or more, or None for no limit")
        self._header[name] = limit
        return self

    def _brain_for(self, journal: Journal) -> Brain | None:
        run = journal.run
        if self._goal is None and not journal.is_stored:
            raise RunError(f"There is no run {run.id!r}")
        if self._goal is not None and not is_same_goal(run.goal, self._goal):
            goal = quote(shorten(run.goal, 200))
            raise RunError(f"The run {run.id!r} exists with another goal, {goal}. Choose a new id.")
        if run.stop_reason is StopReason.STOPPED:
            return None
        if brain := brain_of(run, self._brain):
            return brain
        if run.model:
            raise RunError(
                f"The run {run.id!r} was given {run.model} as a pydantic-ai Model or inside a brain, which "
                "cannot be stored. Give it again with with_llm_brain or with_brain, or name one with --model."
            )
        raise RunError(f"The run {run.id!r} had neither the rules nor a model: give it a brain to resume it")

    def _options_for(self, run: Run, brain: Brain | None) -> BrowserSessionOptions:
        if self._session:
            if run.allowed_hosts not in (None, self._session.options.allowed_hosts):
                raise RunError("The run has allowed hosts: give the same ones to your session's options")
            if self._upload_folder not in (None, self._session.options.upload_folder):
                raise RunError("The run has an upload folder: give the same one to your session's options")
            if any(self._access.values()):
                raise RunError("Give HTTP credentials and headers to your session's options")
            return self._session.options
        # A run that is kept is kept to be looked at.
        usual = {
            "include_screenshot": self._store != "memory:",
            "viewport": run.viewport or UNLIMITED.viewport,
        }
        options = self._options or UNLIMITED.model_copy(update=usual)
        changes: dict[str, Any] = {"upload_folder": self._upload_folder or options.upload_folder}
        changes |= {name: getattr(options, name) | more for name, more in self._access.items() if more}
        if "allowed_hosts" in self._header or options.allowed_hosts is None:
            changes["allowed_hosts"] = run.allowed_hosts
        if getattr(brain, "include_screenshot", False):
            changes["include_screenshot"] = True
        try:
            return BrowserSessionOptions(**(dict(options) | changes))
        except ValidationError as error:
            raise RunError(explain(error)) from None


async def run_agent(
    url: str,
    goal: str,
    brain: Brain,
    *,
    max_steps: int | None = DEFAULT_MAX_STEPS,
    max_budget_tokens: int | None = None,
    options: BrowserSessionOptions | None = None,
    cdp_url: str | None = None,
) -> AgentResult:
    """Run a brain from `url` to its end, in memory. `AgentEngineBuilder` has every other setting."""
    builder = AgentEngineBuilder.start(url, goal).with_brain(brain).with_cdp_url(cdp_url)
    builder.with_max_steps(max_steps).with_max_budget_tokens(max_budget_tokens)
    if options:
        builder.with_options(options)
    return await (await builder.build()).run()


async def run_llm_agent(
    url: str,
    goal: str,
    model: "str | Model",
    *,
    model_url: str | None = None,
    system_prompt: str | None = None,
    include_screenshot: bool = False,
    max_answer_tokens: int | None = None,
    **settings: Any,
) -> AgentResult:
    """Run a model, such as `"openai:gpt-6.1-sol"`. `settings` are those of `run_agent`."""
    brain = LlmBrain(
        model,
        model_url=model_url,
        system_prompt=system_prompt,
        include_screenshot=include_screenshot,
        max_answer_tokens=max_answer_tokens,
    )
    return await run_agent(url, goal, brain, **settings)
