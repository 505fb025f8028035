"""Choosing a brain: the offline rules, or a model with its address and key."""

import asyncio
import os
from contextlib import suppress

from pydantic import NonNegativeInt
from PySide6.QtWidgets import QLineEdit, QWidget

from webtools_gui.agent.brain_identity import make_brain
from webtools_gui.brains.brain import Brain
from webtools_gui.brains.providers import PROVIDERS, Provider, save_key
from webtools_gui.model.base import Value
from webtools_gui.model.errors import BrainError
from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets.basics import (
    button,
    column,
    combo_box,
    framed,
    label,
    line_edit,
    number_box,
    row,
    set_tone,
    show_text,
)

_RULES = "rules"


class BrainChoice(Value):
    """What the picker remembers. A key is never part of it."""

    provider: str = _RULES
    model: str = ""
    url: str = ""
    max_answer_tokens: NonNegativeInt = 0
    """0 leaves it to the brain."""


def keep_key(provider: Provider, key: str) -> None:
    """Keep an API key. In the keyring if there is one, and for this process in any case. It may block."""
    os.environ[provider.key_variable] = key.strip()
    with suppress(BrainError):
        save_key(provider.id, key)


class BrainPicker(QWidget):
    """The form that chooses a brain. `setting` names where this picker's choice is remembered."""

    def __init__(self, context: WindowContext, setting: str = "brain") -> None:
        super().__init__()
        self._context, self._setting = context, setting
        names = {_RULES: "Rules (offline, no model)"} | {name: p.title for name, p in PROVIDERS.items()}
        self.provider = combo_box("Brain", names)
        self.model = line_edit("Model")
        self.url = line_edit("Model address")
        self.key = line_edit("API key")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.key.setToolTip("Kept in the system's keyring or, with none, until the window closes")
        self.answer_limit = number_box("Answer limit", 1_000_000, zero="Usual answer limit", suffix=" tokens")
        self.answer_limit.setToolTip("The most tokens in one answer of the model, with its thinking")
        self.test = button("Test connection", self._start_test)
        self.verdict = label(wrap=True)
        self.about_rules = label("Follows the goal's words. It needs no key.", "muted", wrap=True)
        self._connection = framed(row(self.url, self.key, self.answer_limit))
        first = row(self.provider, self.model, self.test, self.about_rules, grow=self.about_rules)
        self.setLayout(column(first, self._connection, self.verdict, gap=theme.GAP))
        choice = context.settings.value(setting, BrainChoice())
        self.provider.setCurrentIndex(max(self.provider.findData(choice.provider), 0))
        self._follow_provider()
        self.model.setText(choice.model)
        self.url.setText(choice.url)
        self.answer_limit.setValue(min(choice.max_answer_tokens, self.answer_limit.maximum()))
        self.provider.currentIndexChanged.connect(self._follow_provider)

    async def brain(self) -> Brain:
        """Make the chosen brain, and remember the choice."""
        provider = self._provider()
        choice = BrainChoice(
            provider=self.provider.currentData(),
            model=self.model.text().strip(),
            url=self.url.text().strip(),
            max_answer_tokens=self.answer_limit.value(),
        )
        if provider and self.key.text().strip():
            await asyncio.to_thread(keep_key, provider, self.key.text())
            self.key.clear()
            self.key.setPlaceholderText("Key: as you typed it")
        model = f"{provider.id}:{choice.model or provider.example}" if provider else None
        brain = await asyncio.to_thread(
            make_brain, model, choice.url or None, max_answer_tokens=choice.max_answer_tokens or None
        )
        self._context.settings.save(self._setting, choice)
        return brain

    def _provider(self) -> Provider | None:
        return PROVIDERS.get(self.provider.currentData())

    def _follow_provider(self) -> None:
        provider = self._provider()
        self._context.tasks.cancel(self)
        self._say("")
        self.about_rules.setVisible(provider is None)
        for part in (self.model, self.test, self._connection):
            part.setVisible(provider is not None)
        for field in (self.model, self.url, self.key):
            field.clear()
        self.answer_limit.setValue(0)
        if provider:
            needed = "such as http://localhost:8080/v1" if provider.needs_url else "if not the usual one"
            self.model.setPlaceholderText(f"Model: {provider.example}")
            self.url.setPlaceholderText(f"Address, {needed}")
            self.key.setPlaceholderText(
                f"Key, or {provider.key_variable}" if provider.needs_key else "Key, if any"
            )

    def _start_test(self) -> None:
        self._say("Asking the model…", "muted")
        self._context.tasks.start(self._test(), key=self, report=lambda cause: self._say(cause, "error"))

    async def _test(self) -> None:
        from webtools_gui.brains.llm import LlmBrain

        if isinstance(brain := await self.brain(), LlmBrain):
            self._say(await brain.check_connection(), "good")

    def _say(self, words: str, tone: str = "") -> None:
        show_text(self.verdict, shorten(words, 400))
        set_tone(self.verdict, tone)
