"""The demo shop's pages. A visitor's state is all in cookies, so a fork gets back the cart that it had."""

import math
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import jinja2

from webtools_gui.demo.catalogue import COUNTRIES, EMAIL, OFFERS, PASSWORD, PLANS, PRODUCTS
from webtools_gui.demo.shuffle import shuffle_markup
from webtools_gui.files import resource

_PAGE_SIZE = 6
_LATE_SECONDS = 0.8
_SESSION = "c1f04b7e9a52d386"
_AFTER_LOGIN = {"checkout": "/checkout"}
_SAMPLE_CART = ("birch", "fern", "maple")


@dataclass(frozen=True)
class ShopRequest:
    method: str
    path: str
    values: dict[str, str]
    """The query and the form."""
    cookies: dict[str, str]

    @property
    def signed_in(self) -> bool:
        return self.cookies.get("shop_session") == _SESSION

    @property
    def cart(self) -> list[str]:
        return [slug for slug in self.cookies.get("shop_cart", "").split(".") if slug in PRODUCTS]


@dataclass(frozen=True)
class Reply:
    body: str = ""
    status: int = 200
    location: str | None = None
    cookies: dict[str, str] = field(default_factory=dict)


Order = dict[str, Any]
"""`name`, `address`, `country`, `notes`, `gift` (a bool), `items` (names, sorted) and `total`."""


def _redirect(location: str, **cookies: str) -> Reply:
    return Reply(status=303, location=location, cookies=cookies)


def _show_cart(slugs: Iterable[str]) -> Reply:
    return _redirect("/cart", shop_cart=".".join(slugs))


class Pages:
    """Answers requests, from any thread."""

    def __init__(self) -> None:
        self.seed: int | None = None
        self.orders: list[Order] = []
        self.ordered = threading.Event()
        self.may_confirm = threading.Event()
        self.may_confirm.set()
        self._numbering = threading.Lock()
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(resource("demo")),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        self._templates.globals.update(catalogue=PRODUCTS, plans=PLANS, email=EMAIL)
        self._routes: dict[str, Callable[[ShopRequest], Reply]] = {
            "GET /": lambda request: self._render(request, "home"),
            "GET /products": self._products,
            "GET /search": self._products,
            "GET /products/*": self._product,
            "GET /pricing": lambda request: self._render(request, "pricing"),
            "GET /pricing/*": self._plan,
            "GET /delivery": lambda request: self._render(request, "delivery"),
            "GET /delivery/times": self._delivery_times,
            "GET /offers": self._offers,
            "POST /consent": lambda request: _redirect("/offers", shop_consent="answered"),
            "GET /login": self._login_form,
            "POST /login": self._log_in,
            "POST /logout": lambda request: _redirect("/", shop_session=""),
            "GET /account": self._account,
            "GET /cart": lambda request: self._render(request, "cart"),
            "GET /cart/sample": lambda request: _show_cart(_SAMPLE_CART),
            "POST /cart/add": self._add,
            "POST /cart/remove": self._remove,
            "GET /checkout": self._checkout,
            "POST /checkout": self._checkout,
            "GET /thanks": self._thanks,
            "POST /shuffle": self._toggle_shuffle,
        }

    def answer(self, request: ShopRequest) -> Reply:
        exact = f"{request.method} {request.path}"
        route = self._routes.get(exact) or self._routes.get(exact.rpartition("/")[0] + "/*", self._not_found)
        return route(request)

    def _render(self, request: ShopRequest, name: str, status: int = 200, **values: Any) -> Reply:
        lines = [(PRODUCTS[slug], count) for slug, count in Counter(request.cart).items()]
        html = self._templates.get_template(f"{name}.html").render(
            request=request,
            lines=lines,
            total=sum(product.price * count for product, count in lines),
            shuffled=self.seed is not None,
            **values,
        )
        return Reply(html if self.seed is None else shuffle_markup(html, self.seed), status)

    def _not_found(self, request: ShopRequest) -> Reply:
        return self._render(request, "missing", 404)

    def _products(self, request: ShopRequest) -> Reply:
        query = request.values.get("q", "").strip()
        found = [
            product
            for product in PRODUCTS.values()
            if all(
                word.removesuffix("s") in f"{product.name} {product.kind} {product.summary}".lower()
                for word in query.lower().split()
            )
        ]
        pages = max(1, math.ceil(len(found) / _PAGE_SIZE))
        page = {str(number): number for number in range(1, pages + 1)}.get(request.values.get("page", "1"))
        if page is None:
            return self._not_found(request)
        shown = found[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
        return self._render(
            request, "products", products=shown, count=len(found), query=query, page=page, pages=pages
        )

    def _product(self, request: ShopRequest) -> Reply:
        product = PRODUCTS.get(request.path.rpartition("/")[2])
        return self._render(request, "product", product=product) if product else self._not_found(request)

    def _plan(self, request: ShopRequest) -> Reply:
        plan = next((plan for plan in PLANS if request.path == f"/pricing/{plan.name.lower()}"), None)
        return self._render(request, "plan", plan=plan) if plan else self._not_found(request)

    def _delivery_times(self, request: ShopRequest) -> Reply:
        time.sleep(_LATE_SECONDS)
        return Reply(self._templates.get_template("delivery_times.html").render(countries=COUNTRIES))

    def _offers(self, request: ShopRequest) -> Reply:
        answered = "shop_consent" in request.cookies
        if "show" in request.values and not answered:
            return _redirect("/offers")
        offers = OFFERS if "show" in request.values else {}
        return self._render(request, "offers", offers=offers, banner=not answered)

    def _login_form(self, request: ShopRequest) -> Reply:
        return self._render(request, "login", password=PASSWORD, refused=False)

    def _log_in(self, request: ShopRequest) -> Reply:
        given = request.values
        if given.get("email", "").strip().lower() != EMAIL or given.get("password") != PASSWORD:
            return self._render(request, "login", 401, password=PASSWORD, refused=True)
        return _redirect(_AFTER_LOGIN.get(given.get("next", ""), "/account"), shop_session=_SESSION)

    def _account(self, request: ShopRequest) -> Reply:
        return self._render(request, "account") if request.signed_in else _redirect("/login")

    def _add(self, request: ShopRequest) -> Reply:
        slug = request.values.get("product", "")
        return _show_cart([*request.cart, slug]) if slug in PRODUCTS else self._not_found(request)

    def _remove(self, request: ShopRequest) -> Reply:
        return _show_cart(slug for slug in request.cart if slug != request.values.get("product"))

    def _checkout(self, request: ShopRequest) -> Reply:
        if not request.signed_in:
            return _redirect("/login?next=checkout")
        if not request.cart:
            return _redirect("/cart")
        if request.method == "GET":
            return self._render(request, "checkout", countries=COUNTRIES, lacking=[])
        order: Order = {key: request.values.get(key, "") for key in ("name", "address", "country", "notes")}
        if lacking := [key for key in ("name", "address", "country") if not order[key].strip()]:
            return self._render(request, "checkout", 422, countries=COUNTRIES, lacking=lacking)
        items = [PRODUCTS[slug] for slug in sorted(request.cart)]
        order["gift"] = "gift" in request.values
        order["items"] = [product.name for product in items]
        order["total"] = sum(product.price for product in items)
        with self._numbering:
            self.orders.append(order)
            number = len(self.orders)
        self.ordered.set()
        self.may_confirm.wait()
        return _redirect("/thanks", shop_cart="", shop_order=str(number))

    def _thanks(self, request: ShopRequest) -> Reply:
        numbered = {str(number): order for number, order in enumerate(self.orders, 1)}
        order = numbered.get(request.cookies.get("shop_order", ""))
        return self._render(request, "thanks", order=order) if order else _redirect("/")

    def _toggle_shuffle(self, request: ShopRequest) -> Reply:
        self.seed = random.randrange(1_000_000) if self.seed is None else None
        return _redirect("/")
