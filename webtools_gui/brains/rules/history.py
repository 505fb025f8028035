"""Where the run has been, read from its history so that a resumed or forked run knows it too."""

from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import parse_qsl, urljoin, urlsplit

from webtools_gui.model.decision import Act, Extract, Follow, Stop
from webtools_gui.model.operation import OperationType
from webtools_gui.model.run import Source, Step
from webtools_gui.model.snapshot import Element


def page_of(url: str) -> str:
    """Return one spelling for the addresses of a page."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    path = parts.path.removesuffix("index.html").rstrip("/")
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    query = sorted(pair for pair in parse_qsl(parts.query) if pair != ("page", "1"))
    return f"{parts.netloc}{path}{query or ''}{route}"


class VisitHistory:
    """The steps since the last Stop, less those that the person made before the agent began."""

    def __init__(self, history: Sequence[Step]) -> None:
        steps = list(takewhile(lambda step: not isinstance(step.decision, Stop), reversed(history)))[::-1]
        first = next((at for at, step in enumerate(steps) if step.source is not Source.PERSON), len(steps))
        self.steps = steps[first:]
        self.last = self.steps[-1] if self.steps else None
        pages = [page for step in self.steps for page in (step.before, step.after) if page]
        tried = [url for step in self.steps if (url := intended_address(step))]
        self.seen = {page_of(url) for url in [*(page.url for page in pages), *tried]}
        self.extracts = [step for step in self.steps if isinstance(step.decision, Extract)]
        self.records = [record for step in self.extracts if step.outcome for record in step.outcome.records]

    def of_type(self, *types: OperationType) -> list[Step]:
        return [step for step in self.steps if type_of(step) in types]

    def times_clicked(self, url: str, text: str) -> int:
        clicks = [step for step in self.of_type(OperationType.CLICK) if step.before]
        return sum(step.before.url == url and element_text(step) == text for step in clicks if step.before)

    @property
    def looks(self) -> list[Step]:
        """The latest steps, as far as they only waited or read the page again. The last comes first."""
        kinds = (OperationType.WAIT_FOR, OperationType.SNAPSHOT)
        return list(takewhile(lambda step: type_of(step) in kinds, reversed(self.steps)))

    def has_extracted(self, url: str) -> bool:
        return any(step.before and page_of(step.before.url) == page_of(url) for step in self.extracts)

    def has_clicked(self, url: str, element: Element) -> bool:
        return any(
            step.before and step.before.url == url and step.decision.operation.element_index == element.index
            for step in self.of_type(OperationType.CLICK)
            if isinstance(step.decision, Act)
        )

    def is_search_result(self, url: str) -> bool:
        searches = self.of_type(OperationType.SUBMIT, OperationType.PRESS)
        return any(succeeded(s) and s.after and page_of(s.after.url) == page_of(url) for s in searches)

    def came_from(self, url: str) -> str | None:
        """The page from which this one was first reached."""
        for step in self.steps:
            if step.before and page_of(step.before.url) == page_of(url):
                return None
            if step.before and step.after and page_of(step.after.url) == page_of(url):
                return step.before.url
        return None


def type_of(step: Step | None) -> OperationType | None:
    return step.decision.operation.type if step and isinstance(step.decision, Act) else None


def element_text(step: Step) -> str | None:
    """The words of the element that a step acted on."""
    target = step.decision.operation.target if isinstance(step.decision, Act) else None
    return target.fingerprint.text if target and target.fingerprint else None


def changed_page(step: Step) -> bool:
    return bool(step.before and step.after and step.before.signature != step.after.signature)


def succeeded(step: Step) -> bool:
    return step.outcome is not None and step.outcome.ok


def intended_address(step: Step) -> str | None:
    """Return where a step meant to go, which a redirect or a failure hides."""
    decision = step.decision
    href = decision.url if isinstance(decision, Follow) else None
    if isinstance(decision, Act) and (target := decision.operation.target) and target.fingerprint:
        href = target.fingerprint.href
    try:
        return urljoin(step.before.url, href) if href and step.before else None
    except ValueError:
        return None
