"""The part of the step editor that shows a target's locator, counts its matches and lets it be reworded."""

import asyncio
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from webtools_gui.model.target import Locator, LocatorKind, Target
from webtools_gui.sequencer.targeting import (
    LocatorText,
    can_loosen,
    implied_defaults,
    reworded,
    try_target,
    wording_of,
)
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets.basics import column, combo_box, form, label, line_edit, row, set_tone, tooltip

_NO_PAGE = "No page is open to count the matches on. Debug › Sequence › Run to Here opens this step's page."
_LOOSE = "Match any part of the text, in any letter case"
_TYPING_SECONDS = 0.15
_REMARK_LINES = 2


class TargetEditor(QWidget):
    """The target stays as it was recorded, and so can heal, until something here is changed."""

    def __init__(
        self, context: WindowContext, target: Target, defaults: Mapping[str, str], suffix: str = ""
    ) -> None:
        super().__init__()
        self._context, self._target, self._defaults = context, target, defaults
        self.locator = combo_box(f"Locator{suffix}")
        self.locator.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.locator.addItems([each.describe() for each in target.locators])
        self.words = line_edit(f"Words{suffix}", "Any")
        self.inside = line_edit(f"Inside{suffix}", "Anywhere, or the words of its row or card")
        self.loose, self.loose_inside = QCheckBox("Loosely"), QCheckBox("Loosely")
        for box, name in ((self.loose, "Words"), (self.loose_inside, "Inside")):
            box.setAccessibleName(f"{name}{suffix} loosely")
            box.setToolTip(_LOOSE)
            box.toggled.connect(self._follow)
        self.matches = label(wrap=True, selectable=True)
        self.matches.setAccessibleName(f"Matches{suffix}")
        self.matches.setMinimumHeight(self.fontMetrics().lineSpacing() * _REMARK_LINES)
        self.matches.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._words_title = label()
        rows = form(
            {"Locator": self.locator, "Inside": row(self.inside, self.loose_inside, grow=self.inside)}
        )
        rows.insertRow(1, self._words_title, row(self.words, self.loose, grow=self.words))
        self.setLayout(column(rows, self.matches))
        self.locator.currentIndexChanged.connect(self._load)
        for field in (self.words, self.inside):
            field.textEdited.connect(self._follow)
        context.page_changed.connect(self._follow)
        self._load()

    def target(self) -> Target:
        """Return the edited target. Raises `RunError` while the words cannot work."""
        is_untouched = self.locator.currentIndex() == 0 and self._wording == self._first_wording
        return self._target if is_untouched else reworded(self._target, self._chosen, self._wording)

    def new_defaults(self) -> dict[str, str]:
        return implied_defaults(self._first_wording, self._wording)

    @property
    def _chosen(self) -> Locator:
        return self._target.locators[self.locator.currentIndex()]

    @property
    def _first_wording(self) -> LocatorText:
        return wording_of(self._target, self._chosen)

    @property
    def _wording(self) -> LocatorText:
        return LocatorText(
            self.words.text(), self.loose.isChecked(), self.inside.text(), self.loose_inside.isChecked()
        )

    def _load(self) -> None:
        wording, is_selector = self._first_wording, self._chosen.kind in (LocatorKind.CSS, LocatorKind.XPATH)
        self._words_title.setText("Selector" if is_selector else "Words")
        self.words.setText(wording.words)
        self.inside.setText(wording.inside)
        self.loose.setChecked(wording.loose)
        self.loose.setEnabled(can_loosen(self._chosen))
        self.loose_inside.setChecked(wording.loose_inside)
        self._follow()

    def _follow(self) -> None:
        self._context.tasks.start(self._count(), key=self, report=lambda cause: self._say(cause, "error"))

    async def _count(self) -> None:
        target, workbench = self.target(), self._context.workbench
        for place, each in enumerate(self._target.locators):
            shown = target.locators[0] if place == self.locator.currentIndex() else each
            self.locator.setItemText(place, shown.describe())
        if workbench.snapshot.url == "about:blank" and not workbench.snapshot.elements:
            self._say(_NO_PAGE, "muted")
            return
        if self.matches.text():
            await asyncio.sleep(_TYPING_SECONDS)
        trial = await try_target(target, await workbench.session(), {**self.new_defaults(), **self._defaults})
        count = {0: "No match", 1: "1 match"}.get(trial.matches, f"{trial.matches:,} matches")
        self._say(f"{count} on the live page. {trial.remark}", "good" if trial.is_found else "warning")
        if not self._context.is_past:
            self._context.selection.select(trial.element)

    def _say(self, words: str, tone: str) -> None:
        self.matches.setText(words)
        self.matches.setToolTip(tooltip(words))
        set_tone(self.matches, tone)
