"""Small sites, each built in another way, for brains that must know none of them."""

import json

BOOKS = [(f"Book {n}", f"£{10 + n}.50") for n in range(1, 10)]
JOBS = [("Welder", "Leeds"), ("Baker", "York"), ("Night porter", "Hull")]
STAFF = [("Ada Reed", "Director", "101"), ("Bo Lund", "Editor", "102"), ("Cy Marsh", "Printer", "103")]
QUESTIONS = [("Do you ship abroad?", "Yes, anywhere."), ("Can I return a book?", "Within thirty days.")]
DISHES = [(f"{a} {b}", "An hour") for a in ("Leek", "Lentil", "Pumpkin", "Onion") for b in ("soup", "pie")]
RIVERS = [("Severn", "354", "Celtic"), ("Thames", "346", "North"), ("Trent", "297", "North")]
NEWS = [(f"Story {n}", f"What happened on day {n}, told at some length.") for n in range(1, 7)]


def _table(headers, rows):
    lines = [[f"<th>{title}" for title in headers], *([f"<td>{cell}" for cell in row] for row in rows)]
    return f"<table>{''.join('<tr>' + ''.join(line) for line in lines)}</table>"


def publisher(site):
    """Plain `div`s for its menu and cards, pages in the path, and things that are two links deep."""
    menu = {"Home": "/", "Catalogue": "/catalogue/page-1.html", "About us": "/about", "Help": "/help"}
    menu |= {"News": "/news", "Careers": "/careers", "Log out": "/logout"}
    top = "".join(f'<li><a href="{href}">{name}</a>' for name, href in menu.items())
    foot = "".join(f'<li><a href="/legal/{name}">{name}</a>' for name in ("Terms", "Privacy", "Cookies"))

    def framed(title, body):
        return f"<div><ul>{top}</ul></div><div><h1>{title}</h1>{body}</div><div><ul>{foot}</ul></div>"

    def page(path, title, body):
        return site.page(framed(title, body), path, title=f"{title} | Quill")

    for number in (1, 2, 3):
        cards = "".join(
            f'<div><div><h3><a href="/book/{name[-1]}">{name}</a></h3><div><span>{price}</span></div>'
            "<button>Add to basket</button></div></div>"
            for name, price in BOOKS[3 * number - 3 : 3 * number]
        )
        onward = f'<a href="page-{number + 1}.html">Next »</a>' if number < 3 else ""
        page(f"/catalogue/page-{number}.html", "All books", f"<div>{cards}</div>{onward}")

    def news(request):
        number = int(request.query.get("p", 1))
        stories = NEWS[2 * number - 2 : 2 * number]
        body = "".join(f"<article><h2>{name}</h2><p>{words}</p></article>" for name, words in stories)
        pages = " ".join(f'<a href="?p={n}">{n}</a>' for n in (1, 2, 3) if n != number)
        return 200, {}, framed("News", f"{body}<p>{pages}</p>")

    site.route("/news", news)
    page("/about", "About us", '<p>Since 1990.</p><p><a href="/about/people">Staff directory</a></p>')
    offices = _table(["Office", "Town"], [(f"Office {n}", "Leeds") for n in range(6)])
    staff = _table(["Name", "Role", "Phone"], STAFF)
    page("/about/people", "Who we are", f"<h2>Offices</h2>{offices}<h2>Staff</h2>{staff}")
    answers = "".join(f"<h3>{question}</h3><p>{answer}</p>" for question, answer in QUESTIONS)
    page("/help", "Help", f"<h2>Common questions</h2>{answers}")
    jobs = "".join(f"<li><h3>{name}</h3><p>{town}</p></li>" for name, town in JOBS)
    page("/careers", "Careers", f"<h2>Open jobs</h2><ul>{jobs}</ul>")
    return page("/", "Quill Press", "<p>We print things.</p>")


def kitchen(site):
    """One address, drawn by a script: a search with no form, and a list that grows at a button."""
    return site.page(
        """<h1>Recipes</h1><input placeholder="Search recipes"><ul></ul><button>Load more</button><script>
        const all = DISHES, [box, list, more] = ['input', 'ul', 'button'].map(s => document.querySelector(s));
        let shown = 3;
        function draw() {
          const found = all.filter(([name]) => name.toLowerCase().includes(box.value.toLowerCase()));
          list.innerHTML = found.slice(0, shown).map(([a, b]) => `<li><h3>${a}</h3><p>${b}</p>`).join('');
          more.hidden = shown >= found.length;
        }
        box.onkeydown = event => { if (event.key == 'Enter') draw(); };
        more.onclick = () => { shown += 3; draw(); };
        draw();
        </script>""".replace("DISHES", json.dumps(DISHES))
    )


def almanac(site):
    """Tables as people write them: cells that span, a caption, and a first row in bold."""
    site.page(
        """<h1>Rivers</h1><table><tr><td><b>River</b><td><b>Length</b><td><b>Sea</b>
        <tr><td>Severn<td>354<td>Celtic<tr><td>Thames<td>346<td>North<tr><td>Trent<td>297<td>North</table>""",
        "/rivers",
    )
    site.page(
        """<h1>Peaks</h1><table><thead><tr><th>Country<th>Peak<th>Height</thead><tbody>
        <tr><td rowspan=2>Scotland<td>Ben Nevis<td>1,345<tr><td>Ben Macdui<td>1,309
        <tr><td>Wales<td>Snowdon<td>1,085</table>""",
        "/peaks",
    )
    return site.page('<h1>Almanac</h1><a href="/rivers">Rivers</a> <a href="/peaks">Peaks</a>')
