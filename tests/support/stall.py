"""A market stall on a `Site`: a few pages for an agent to work in."""

ORDER_FORM = """<h1>Order</h1><form method=post action=/order>
<label>Name <input name=name></label> <button>Place order</button></form>"""
LOGIN_FORM = """<h1>Members</h1><form method=post action=/welcome>
<label>Password <input type=password name=password></label> <button>Enter</button></form>"""
BASKET = """<table>
<tr><td>Birch<td><button onclick="this.closest('tr').remove()">Remove</button>
<tr><td>Maple<td><button onclick="this.closest('tr').remove()">Remove</button>
<tr><td>Oak<td><button onclick="this.closest('tr').remove()">Remove</button></table>"""


def open_stall(site):
    """Serve the pages, and return the front page's URL."""
    site.page(
        "<h1>Prices</h1><ul><li>Birch $9<li>Maple $12</ul><a href=/>Home</a>", "/prices", title="Prices"
    )
    site.page(ORDER_FORM, "/form", title="Order")
    site.page("<h1>Thank you</h1>", "/order", title="Thanks")
    site.page(LOGIN_FORM, "/login", title="Members")
    site.page(BASKET, "/basket", title="Basket")
    site.route(
        "/welcome",
        lambda request: (200, {"Set-Cookie": "member=yes"}, f"<p>You typed {request.form.get('password')}"),
    )
    site.route("/whoami", lambda request: (200, {}, f"<p>Cookies: {request.headers.get('Cookie')}"))
    links = "<a href=/prices>Prices</a> <a href=/form>Buy</a> <a href=/basket>Basket</a>"
    return site.page(f"<h1>The stall</h1>{links} <button>Idle</button>", title="Stall")
