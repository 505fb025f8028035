"""What a picture of a page can show, by which to tell whether it shows a secret."""

from webtools_gui.browser.observe.markdown import render
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.snapshot import ContentFormat, Snapshot


def visible_text(page: Snapshot) -> list[str | None]:
    fields = [text for each in page.elements for text in (each.text, each.value, each.placeholder)]
    return [render(page.html, ContentFormat.PLAIN_TEXT), *fields]


def has_readable_secret_field(page: Snapshot) -> bool:
    """Whether a secret field is filled in, and does not draw dots as a password's does."""
    return any(each.secret and each.value and each.type != "password" for each in page.elements)


def shows_secret(page: Snapshot) -> bool:
    """For a masked page, in the viewport or out of it."""
    return has_readable_secret_field(page) or any(SECRET.search(text) for text in visible_text(page) if text)


def without_screenshot(page: Snapshot) -> Snapshot:
    notice = "The screenshot was removed, because it showed a secret"
    return page.model_copy(update={"screenshot": None, "notices": (*page.notices, notice)})
