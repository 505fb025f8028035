"""Taking a secret out of the steps that were stored before it was known."""

import asyncio
import json
from collections.abc import Mapping

from pydantic import BaseModel

from webtools_gui.browser.observe.visible import visible_text, without_screenshot
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.operation import Holder
from webtools_gui.model.run import PageRef, Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.redaction.masker import Masker
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.runs.journal import Journal
from webtools_gui.runs.prompt_images import PromptImages
from webtools_gui.stores.blobs import (
    PAGE_FIELDS,
    VALUE_FIELDS,
    Blobs,
    digests_of,
    load_dom,
    load_page,
    load_value,
)


async def scrub(journal: Journal, secrets: Secrets, images: PromptImages) -> tuple[Step, ...]:
    """Write again each step that holds a secret, erase what the store had of it, and return those steps."""
    masker, scrubber, changed = secrets.masker, _Scrubber(journal, secrets, images), list[int]()
    header, journal.run = journal.run, masker.mask_value(journal.run).model_copy(update=_settings_of(journal))
    for step in list(journal.steps):
        blobs = Blobs()
        if (masked := await scrubber.step(step, blobs)) != step:
            await journal.replace(masked, blobs)
            changed.append(step.number)
    successors = dict.fromkeys(journal.outdated_blobs) | scrubber.successors
    used = {digest for step in journal.steps for digest in digests_of(step)}
    unused = {old: new for old, new in successors.items() if old not in used}
    if journal.is_stored and (changed or unused or journal.run != header):
        await journal.save()
        await journal.store.erase_replaced(journal.run.id, changed, unused)
    journal.outdated_blobs.clear()
    return tuple(journal.steps[number - 1] for number in changed)


def _settings_of(journal: Journal) -> Mapping[str, object]:
    """The parts of a header that would stop working if a password such as `admin` were masked in them."""
    names = ("id", "parent_id", "model", "model_url", "allowed_hosts", "record_schema", "folder")
    return {name: getattr(journal.run, name) for name in (*names, "members", "member_of")}


def mask_page(page: Snapshot, masker: Masker) -> Snapshot:
    """A picture cannot be painted over once its page is gone, so one that shows a secret is dropped."""
    masked = masker.mask_value(page).model_copy(update={"html": masker.mask_html(page.html)})
    if page.screenshot and _showed_secret(page, masked):
        return without_screenshot(masked)
    return masked


def _showed_secret(page: Snapshot, masked: Snapshot) -> bool:
    return masked != page and visible_text(masked) != visible_text(page)


class _Scrubber:
    """Masks steps, and reads each blob once, however many of them share it."""

    def __init__(self, journal: Journal, secrets: Secrets, images: PromptImages) -> None:
        self.successors: dict[str, str | None] = {}
        """The hash of each blob that was read, and of what takes its place."""
        self._store, self._run_id, self._masker = journal.store, journal.run.id, secrets.masker
        self._secrets, self._images, self._steps = secrets, images, journal.steps
        self._pages: dict[PageRef, PageRef] = {}
        self._showing: set[PageRef] = set()  # the pages on which a secret could be read
        self._pieces: dict[str, bytes] = {}
        self._known_images: set[int] = set()
        self._showed_secret = False  # since the last step with a model call

    async def step(self, step: Step, blobs: Blobs) -> Step:
        outcome = self._masker.mask_value(step.outcome)
        if outcome and step.outcome and outcome.recipe != step.outcome.recipe:
            outcome = outcome.model_copy(update={"recipe": None})
        changes: dict[str, object] = {
            "decision": self._decision(step.decision),
            "proposed": step.proposed and self._decision(step.proposed),
            "hints": self._masker.mask_value(step.hints),
            "outcome": outcome,
            "site": (),  # It is masked as a whole, when it is next stored.
        }
        for name in PAGE_FIELDS:
            changes[name] = (page := getattr(step, name)) and await self._page(page, blobs)
        self._showed_secret |= step.before in self._showing
        for name, kind in VALUE_FIELDS.items():
            if isinstance(held := getattr(step, name), tuple):
                changes[name] = tuple([await self._blob(digest, kind, blobs) for digest in held])
            elif held:
                changes[name] = await self._blob(held, kind, blobs)
        changes["pieces"] = blobs.keep_pieces(self._steps[: step.number - 1])
        self.successors |= dict.fromkeys(step.pieces)
        self._showed_secret = (self._showed_secret and not step.calls) or step.after in self._showing
        return step.model_copy(update=changes)

    def _decision(self, decision: Decision) -> Decision:
        if isinstance(decision, Act):
            decision = decision.model_copy(update={"operation": decision.operation.amended(self._usable)})
        return self._masker.mask_value(decision)

    def _usable(self, holder: Holder) -> dict[str, object] | None:
        """A locator with a placeholder in it would match nothing."""
        if not (target := holder.target):
            return None
        usable = tuple(each for each in target.locators if self._masker.mask_value(each) == each)
        return {
            "target": target.model_copy(update={"locators": usable, "edited": target.edited and bool(usable)})
        }

    async def _page(self, stored: PageRef, blobs: Blobs) -> PageRef:
        if stored not in self._pages:
            page = await load_page(self._store, self._run_id, stored)
            page = page.model_copy(update={"dom": await load_dom(self._store, self._run_id, stored)})
            masked = await asyncio.to_thread(mask_page, page, self._masker)
            if stored.screenshot and self.successors.get(stored.screenshot, stored.screenshot) is None:
                masked = without_screenshot(masked)  # It is that of an earlier page, which showed a secret.
            new = stored if masked == page else await asyncio.to_thread(blobs.add_page, masked)
            self._pages[stored] = new
            if await asyncio.to_thread(_showed_secret, page, masked):
                self._showing.add(stored)
            self.successors |= {stored.content: new.content, stored.snapshot: new.snapshot}
            self.successors |= dict(zip(stored.dom, new.dom, strict=True))
            if stored.screenshot:
                self.successors[stored.screenshot] = new.screenshot
        return self._pages[stored]

    async def _blob(self, digest: str, kind: type[BaseModel], blobs: Blobs) -> str | None:
        if digest not in self.successors:
            value = await load_value(self._store, self._run_id, digest, kind, self._pieces)
            masked = await asyncio.to_thread(self._masked, value)
            # A call that stays as it is may now be the first to have some of its pieces.
            is_kept = masked == value and not (kind is ModelCall and await self._has_pieces(digest))
            self.successors[digest] = digest if is_kept else await asyncio.to_thread(blobs.add_value, masked)
        return self.successors[digest]

    async def _has_pieces(self, digest: str) -> bool:
        return "pieces" in json.loads(await self._store.load_blob(self._run_id, digest))

    def _masked(self, value: BaseModel) -> BaseModel:
        if isinstance(value, BrowserState):
            return self._secrets.mask_state(value)
        if isinstance(value, ModelCall):
            value = self._images.scrubbed(value, self._known_images, showed_secret=self._showed_secret)
        return self._masker.mask_value(value)
