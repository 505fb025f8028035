"""A batch's caps on tokens and cost."""

from webtools_gui.batches.tasks import Task, Tasks
from webtools_gui.brains.prices import Tokens, cost_of
from webtools_gui.brains.providers import PROVIDERS, split_name
from webtools_gui.model.batch import PlannedTask
from webtools_gui.model.model_call import Usage
from webtools_gui.model.text import quote

_NOT_COUNTED = "The cost cap does not count {}, which has no known price. A cap on tokens does."


def uncounted_models(tasks: Tasks, plan: list[tuple[Task, PlannedTask]]) -> tuple[str, ...]:
    """Return what the user should know of the cost cap before anything is spent."""
    warnings = []
    for task, each in plan if tasks.max_cost else ():
        if task.command:
            warnings.append(
                f"The model of {quote(task.name)} is not known until it runs. "
                "The cost cap counts it only if it has a known price."
            )
        elif each.model:
            provider, name = split_name(each.model, task.model_url)
            if (
                provider is PROVIDERS["ollama"]
                or cost_of(name.rpartition(":")[2], Tokens(1, 1), task.model_url) is None
            ):
                warnings.append(_NOT_COUNTED.format(each.model))
    return tuple(dict.fromkeys(warnings))


def cap_reached(tasks: Tasks, usage: Usage) -> str | None:
    if tasks.max_tokens and usage.tokens >= tasks.max_tokens:
        return f"The batch reached its cap of {tasks.max_tokens:,} tokens"
    if tasks.max_cost and (usage.cost or 0) >= tasks.max_cost:
        return f"The batch reached its cap of ${tasks.max_cost:g}"
    return None


def uncounted_attempt(tasks: Tasks, task: Task, usage: Usage) -> tuple[str, ...]:
    """Return a warning if a program's attempt has shown that its model has no price."""
    is_uncounted = tasks.max_cost and task.command and usage.tokens and not usage.cost
    return (_NOT_COUNTED.format(f"the model of {quote(task.name)}"),) if is_uncounted else ()
