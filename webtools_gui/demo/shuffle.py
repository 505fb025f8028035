"""A redesign in miniature: the same page to a person, and another one to a selector."""

import random
import re

from bs4 import BeautifulSoup, Tag

_REWORDINGS = {
    "Sign in": ("Sign In", "Sign in now", "Log in"),
    "Email": ("Email address", "Your email", "E-mail"),
    "Password": ("Your password", "Password:"),
    "Add to cart": ("Add to Cart", "Add to your cart", "Add to basket"),
    "Remove": ("Remove item", "REMOVE"),
    "Go to checkout": ("Go to the checkout", "Go to checkout →"),
    "Full name": ("Your full name", "Full name *"),
    "Address": ("Your address", "Address *"),
    "Place order": ("Place your order", "Place order now", "Place my order"),
    "Next": ("Next page", "Next ›"),
}
_NAMES_AN_ID = ("id", "for", "form", "list", "aria-labelledby", "aria-describedby", "aria-controls")


def shuffle_markup(html: str, seed: int) -> str:
    """Give `html` new ids and classes, reordered rows, wrappers and slightly reworded labels."""
    page = BeautifulSoup(html, "html.parser")
    rename(page, seed)
    reorder(page, seed)
    add_wrappers(page, seed)
    for text in page.select("body")[0].find_all(string=True):
        if choices := _REWORDINGS.get(label := text.strip()):
            text.replace_with(random.Random(f"{seed} {label}").choice(choices))
    return str(page)


def rename(page: BeautifulSoup, seed: int) -> None:
    """Replace each id and class, in the page's own style sheets too."""

    def renamed(name: str) -> str:
        return f"x{random.Random(f'{seed} {name}').getrandbits(32):08x}"

    classes: set[str] = set()
    for tag in page.find_all(True):
        for attribute in _NAMES_AN_ID:
            if tag.has_attr(attribute):
                tag[attribute] = " ".join(map(renamed, str(tag[attribute]).split()))
        if names := tag.get_attribute_list("class"):
            classes.update(names)
            tag["class"] = " ".join(map(renamed, names))
    for style in page.select("style"):
        rules = re.sub(r"(?<=\.)[\w-]+", lambda m: renamed(m[0]) if m[0] in classes else m[0], style.text)
        style.string = rules


def reorder(page: BeautifulSoup, seed: int) -> None:
    """Put the rows of each table and list in another order."""
    chance = random.Random(seed)
    for holder in page.select("tbody, ul"):
        rows: list[Tag] = [row.extract() for row in holder.find_all(True, recursive=False)]
        holder.extend(chance.sample(rows, len(rows)))


def add_wrappers(page: BeautifulSoup, seed: int) -> None:
    """Put about half of the controls and containers into wrappers that take no room."""
    chance = random.Random(seed)
    for tag in page.select("form, table, section, button, input, select, textarea, a"):
        if chance.random() < 0.5:
            name = "div" if tag.name in ("form", "table", "section") else "span"
            tag.wrap(page.new_tag(name, style="display: contents"))
