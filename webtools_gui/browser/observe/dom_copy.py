"""The copy of a page with its frames. The page's half is js/dom_copy.js."""

import asyncio
import json

from webtools_gui.browser.observe.reading import Document
from webtools_gui.model.snapshot import Dom
from webtools_gui.redaction.masker import Masker


async def copy_dom(documents: list[Document], masker: Masker) -> Dom | None:
    """Return None for a page that is too large. A frame that is has no content in the copy."""
    copies = await asyncio.gather(*(each.world.call("copyDom", each.serial) for each in documents))
    kept = {document: copy for document, copy in zip(documents, copies, strict=True) if copy}
    if not (documents and documents[0] in kept):
        return None
    places = {document: at for at, document in enumerate(kept)}
    trees = []
    for document, (tree, _) in kept.items():
        frames = {each.number: places[each] for each in kept if each.parent == document}
        trees.append(f'{{"copy":{tree},"frames":{json.dumps(frames)}}}')
    dom = Dom(tree=f"[{','.join(trees)}]", styles=f"[{','.join(styles for _, styles in kept.values())}]")
    return await asyncio.to_thread(masker.mask_value, dom)
