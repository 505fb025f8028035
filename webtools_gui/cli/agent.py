"""`webtools agent` and `webtools resume`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webtools_gui.agent.events import Event, Noticed, StepSaved
from webtools_gui.cli.common import (
    WRONG_CALL,
    CdpOption,
    CredentialsOption,
    HeaderOption,
    HostsOption,
    SiteOption,
    StoreOption,
    UploadFolder,
    fail,
    hosts_in,
    opened_store,
    print_result,
    print_status,
    recorded_site,
    run_command,
    site_access,
    spent,
)
from webtools_gui.model.errors import BrainError, FileFormatError
from webtools_gui.model.run import StopReason
from webtools_gui.model.text import counted, shorten

if TYPE_CHECKING:
    from webtools_gui.agent.builder import AgentEngineBuilder
    from webtools_gui.brains.brain import Brain

Model = Annotated[
    str | None,
    typer.Option("--model", help="The model, such as openai:gpt-6.1-sol. Without it, fixed rules decide."),
]
ModelUrl = Annotated[str | None, typer.Option(metavar="URL", help="The address of the model's server.")]
MaxSteps = Annotated[
    int | None, typer.Option(min=1, help="The most steps in the run, counted across resumes. By default 50.")
]
MaxTokens = Annotated[
    int | None,
    typer.Option(min=1, help="The most tokens for the run, counted across resumes. By default no limit."),
]
AnswerTokens = Annotated[
    int | None, typer.Option(min=1, help="The most tokens in one answer of the model, with its thinking.")
]
Out = Annotated[Path | None, typer.Option(dir_okay=False, help="Write the records to a .jsonl or .csv file.")]
SystemPrompt = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Replace the system prompt with this file's text.")
]
Screenshot = Annotated[
    bool | None,
    typer.Option("--screenshot/--no-screenshot", help="Send the model a screenshot with each prompt."),
]


def agent(
    url: str,
    goal: str,
    model: Model = None,
    model_url: ModelUrl = None,
    system_prompt: SystemPrompt = None,
    screenshot: Screenshot = None,
    store: StoreOption = None,
    run_id: Annotated[
        str | None, typer.Option(help="The run's id. If that run exists, it is resumed.")
    ] = None,
    max_steps: MaxSteps = None,
    max_budget_tokens: MaxTokens = None,
    out: Out = None,
    schema: Annotated[Path | None, typer.Option(help="A file with the JSON Schema of one record.")] = None,
    allowed_host: HostsOption = None,
    upload_folder: UploadFolder = None,
    cdp_url: CdpOption = None,
    http_credentials: CredentialsOption = None,
    header: HeaderOption = None,
    max_answer_tokens: AnswerTokens = None,
    site: SiteOption = None,
) -> None:
    """Run the built-in agent from a URL towards a goal. It prints the extracted records as JSON Lines."""

    async def command() -> None:
        from webtools_gui.agent.builder import AgentEngineBuilder
        from webtools_gui.records.schema import load_schema

        brain = _brain(model, model_url, system_prompt, screenshot, max_answer_tokens)
        builder = AgentEngineBuilder.start(url, goal).with_brain(brain)
        builder.with_site_access(**site_access(http_credentials, header))
        builder.with_offline_site(await recorded_site(site, store))
        if run_id is not None:
            builder.with_run_id(run_id)
        if hosts := hosts_in(allowed_host):
            builder.with_allowed_hosts(*hosts)
        if schema:
            builder.with_schema(load_schema(schema))
        await _drive(
            builder.with_cdp_url(cdp_url).with_upload_folder(upload_folder),
            store,
            max_steps,
            max_budget_tokens,
            out,
        )

    run_command(command())


def resume(
    run_id: Annotated[str, typer.Argument(metavar="ID")],
    model: Annotated[
        str | None, typer.Option("--model", help="The model. By default the one that the run used.")
    ] = None,
    model_url: ModelUrl = None,
    system_prompt: SystemPrompt = None,
    screenshot: Screenshot = None,
    store: StoreOption = None,
    max_steps: MaxSteps = None,
    max_budget_tokens: MaxTokens = None,
    out: Out = None,
    upload_folder: UploadFolder = None,
    cdp_url: CdpOption = None,
    http_credentials: CredentialsOption = None,
    header: HeaderOption = None,
    max_answer_tokens: AnswerTokens = None,
) -> None:
    """Continue a run of the built-in agent. It prints all the run's records as JSON Lines."""

    async def command() -> None:
        from webtools_gui.agent.brain_identity import named_model
        from webtools_gui.agent.builder import AgentEngineBuilder

        builder = AgentEngineBuilder.resume(run_id).with_cdp_url(cdp_url).with_upload_folder(upload_folder)
        builder.with_site_access(**site_access(http_credentials, header))
        async with opened_store(store) as runs:
            if (run := await runs.load_run(run_id)) is None:
                fail(f"There is no run {run_id!r}. `webtools runs` lists them.", WRONG_CALL)
        if model or model_url or system_prompt or max_answer_tokens or screenshot is not None:
            address = model_url if model else model_url or run.model_url
            builder.with_brain(
                _brain(model or named_model(run), address, system_prompt, screenshot, max_answer_tokens)
            )
        await _drive(builder, store, max_steps, max_budget_tokens, out)

    run_command(command())


def _brain(
    model: str | None,
    url: str | None,
    system_prompt: Path | None,
    screenshot: bool | None,
    max_answer_tokens: int | None,
) -> "Brain":
    from webtools_gui.agent.brain_identity import make_brain

    for flag, value in {
        "--model-url": url,
        "--system-prompt": system_prompt,
        "--screenshot": screenshot,
        "--max-answer-tokens": max_answer_tokens,
    }.items():
        if value and not model:
            fail(f"{flag} needs --model", WRONG_CALL)
    text = _read_prompt(system_prompt) if system_prompt else None
    try:
        return make_brain(
            model, url, system_prompt=text, include_screenshot=screenshot, max_answer_tokens=max_answer_tokens
        )
    except BrainError as error:
        fail(str(error), WRONG_CALL)


def _read_prompt(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "save it as UTF-8"
        raise FileFormatError(f"Cannot read the system prompt in {path}: {cause}") from None
    if not text:
        raise FileFormatError(f"The system prompt in {path} is empty")
    return text


async def _drive(
    builder: "AgentEngineBuilder", store: str | None, steps: int | None, tokens: int | None, out: Path | None
) -> None:
    if steps:
        builder.with_max_steps(steps)
    if tokens:
        builder.with_max_budget_tokens(tokens)
    if out:
        if not out.parent.is_dir():
            raise FileFormatError(f"Cannot write records to {out}: there is no such folder.")
        builder.with_sink(out)
    builder.with_listener(_show_progress)
    async with (
        opened_store(store, create=True) as runs,
        await builder.with_run_store(runs).build() as engine,
    ):
        journal = engine.journal
        progress = f", resumed after step {len(journal.steps)}" if engine.brain else ", already finished"
        print_status(f"Run {journal.run.id}{progress if journal.is_stored else ''}")
        for step in journal.steps:  # The file may be new to this run, and it takes no record twice.
            await engine.output.write(journal.run, step.number, step.outcome.records if step.outcome else ())
        try:
            result = await engine.run()
        except BaseException:
            if journal.is_stored:
                where = " --store ..." if store else ""
                print_status(f"Used {spent(journal.run.usage)}.")
                print_status(f"To go on: webtools resume {shlex.quote(journal.run.id)}{where}")
            raise
    for record in result.records:
        print_result(json.dumps(record, ensure_ascii=False))
    ending = "Finished" if result.stop_reason is StopReason.STOPPED else "Reached its limit"
    counts = f"{counted(result.steps, 'step')}, {counted(len(result.records), 'record')}"
    print_status(f"{ending} ({result.stop_reason}): {counts}, {spent(journal.run.usage)}")


def _show_progress(event: Event) -> None:
    match event:
        case Noticed(message):
            print_status(message)
        case StepSaved(run, step) if step.outcome is None:
            reason = f" ({shorten(step.decision.reason, 120)})" if step.decision.reason else ""
            print_status(f"{step.number:>3}  {step.decision.describe()}{reason}")
        case StepSaved(run, step):
            print_status(
                f"     {step.outcome}" + (f" · {spent(run.usage)} so far" if run.usage.tokens else "")
            )
