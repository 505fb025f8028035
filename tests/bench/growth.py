"""How a snapshot's cost grows with the page, and what a long session leaves behind in it."""

import time
import tracemalloc

import webtools_gui as w
from tests.support.site import Site

ROW = "<tr><td><a href=/item/{0}>Item {0}</a><td><b>{0}</b> in stock<td><input><td><button>Buy</button>"
NODES_IN_A_ROW = 9
SIZES = (20_000, 200_000)
REDRAWN = """<div id=list></div><script>
const draw = () => list.innerHTML = '<button onclick=draw()>Draw</button>' + '<p>
        <a href=/a>Link</a>'.repeat(50);
draw()</script>"""
LOOK = w.BrowserOperation(type="Snapshot", timeout_ms=300_000)


async def cost_of(session, site, nodes):
    rows = "".join(map(ROW.format, range(nodes // NODES_IN_A_ROW)))
    url = site.page(f"<table>{rows}</table>")
    await session.execute(w.BrowserOperation(type="Navigate", value=url, timeout_ms=300_000))
    began = time.perf_counter()
    page = await session.execute(LOOK)
    seconds = time.perf_counter() - began
    assert (page.error, len(page.elements)) == (None, nodes // NODES_IN_A_ROW * 3)
    tracemalloc.start()
    await session.execute(LOOK)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(f"{nodes:>8,} nodes: {seconds * 1000:,.0f} ms, {peak / 1e6:,.0f} MB", flush=True)
    return seconds, peak


async def held_after(session, clicks):
    """The page's nodes and heap after more clicks, each of which draws all its elements anew."""
    for _ in range(clicks):
        await session.execute(w.BrowserOperation(type="Click", element_index=1))
    async with session.borrow_page() as page:
        cdp = await page.context.new_cdp_session(page)
        await cdp.send("HeapProfiler.collectGarbage")
        counters, heap = await cdp.send("Memory.getDOMCounters"), await cdp.send("Runtime.getHeapUsage")
    nodes, listeners = counters["nodes"], counters["jsEventListeners"]
    return f"{nodes:,} nodes, {listeners} listeners, {heap['usedSize'] / 1e6:.1f} MB"


async def main():
    options = w.BrowserSessionOptions(max_operations=None, max_duration=None)
    with Site() as site:
        async with w.BrowserSessionFactory(options).create() as browser:
            async with w.BrowserSession(browser) as session:
                small, large = [await cost_of(session, site, nodes) for nodes in SIZES]
            print(f"Ten times the nodes: {large[0] / small[0]:.1f} times the time, ", end="")
            print(f"{large[1] / small[1]:.1f} times the memory")
            async with w.BrowserSession(browser) as session:
                await session.start(site.page(REDRAWN))
                print("Held in the page after 100 clicks:  ", await held_after(session, 100))
                print("Held in the page after 1,000 clicks:", await held_after(session, 900))
