"""The public names. Importing them loads no Qt, model SDK or database client."""

from webtools_gui.agent.breakpoints import Breakpoint
from webtools_gui.agent.builder import AgentEngine, AgentEngineBuilder, run_agent, run_llm_agent
from webtools_gui.analysis.diagnosis import diagnose, diagnose_pending
from webtools_gui.analysis.diff import diff_runs
from webtools_gui.analysis.outcomes import compare_outcomes
from webtools_gui.analysis.search import search_run
from webtools_gui.batches.comparing import compare_batches
from webtools_gui.batches.report import BatchReport, read_batch
from webtools_gui.batches.running import run_batch
from webtools_gui.batches.tasks import Task, Tasks, load_tasks
from webtools_gui.brains.brain import AgentState, Brain
from webtools_gui.brains.llm import LlmBrain
from webtools_gui.brains.rules import RuleBrain
from webtools_gui.browser.extraction import apply_recipe
from webtools_gui.browser.launch.factory import Browser, BrowserSessionFactory
from webtools_gui.browser.session import BrowserSession
from webtools_gui.link.attach import AttachedSession, attach
from webtools_gui.matching.changes import changes_between
from webtools_gui.model.decision import Act, Decision, Extract, Follow, Stop
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.errors import (
    BrainError,
    BrowserError,
    FailureKind,
    FileFormatError,
    RunError,
    StorageStateError,
    StoreError,
    WebToolsError,
)
from webtools_gui.model.extraction import Recipe
from webtools_gui.model.operation import (
    BrowserOperation,
    Button,
    Check,
    FormField,
    Modifier,
    OperationType,
    Place,
)
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.prompting.contract import OPERATION_PROMPT, ReplyError, parse_operation
from webtools_gui.model.run import Outcome, Run, Step, StopReason
from webtools_gui.model.snapshot import ContentFormat, Element, Snapshot
from webtools_gui.model.target import Target
from webtools_gui.pictures.drawing import numbered_screenshot
from webtools_gui.records.sinks import CsvSink, JsonLinesSink, Sink
from webtools_gui.runs.journal import AgentResult
from webtools_gui.runs.pruning import Deletion, delete_runs, prune_runs
from webtools_gui.runs.view import RunView
from webtools_gui.sequencer.shrinking import shrink
from webtools_gui.workbench import Workbench

__all__ = [
    "OPERATION_PROMPT",
    "Act",
    "AgentEngine",
    "AgentEngineBuilder",
    "AgentResult",
    "AgentState",
    "AttachedSession",
    "BatchReport",
    "Brain",
    "BrainError",
    "Breakpoint",
    "Browser",
    "BrowserError",
    "BrowserOperation",
    "BrowserSession",
    "BrowserSessionFactory",
    "BrowserSessionOptions",
    "Button",
    "Check",
    "ContentFormat",
    "CsvSink",
    "Decision",
    "Deletion",
    "Element",
    "Emulation",
    "Extract",
    "FailureKind",
    "FileFormatError",
    "Follow",
    "FormField",
    "JsonLinesSink",
    "LlmBrain",
    "Modifier",
    "OperationType",
    "Outcome",
    "Place",
    "Recipe",
    "ReplyError",
    "RuleBrain",
    "Run",
    "RunError",
    "RunView",
    "Sink",
    "Snapshot",
    "Step",
    "Stop",
    "StopReason",
    "StorageStateError",
    "StoreError",
    "Target",
    "Task",
    "Tasks",
    "WebToolsError",
    "Workbench",
    "apply_recipe",
    "attach",
    "changes_between",
    "compare_batches",
    "compare_outcomes",
    "delete_runs",
    "diagnose",
    "diagnose_pending",
    "diff_runs",
    "load_tasks",
    "numbered_screenshot",
    "parse_operation",
    "prune_runs",
    "read_batch",
    "run_agent",
    "run_batch",
    "run_llm_agent",
    "search_run",
    "shrink",
]
