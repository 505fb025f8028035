// The text under a point or, if a frame is there, that frame and the point within it: see pointed.py.
([x, y]) => {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  if (element?.matches('iframe, frame')) {
    const { left, top } = element.getBoundingClientRect();
    return { frame: element, point: [x - left - element.clientLeft, y - top - element.clientTop] };
  }
  const isUnder = (node) => {
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()].some((line) => line.left <= x && x <= line.right && line.top <= y && y <= line.bottom);
  };
  const nodes = [...(element?.childNodes ?? []), ...(element?.shadowRoot?.childNodes ?? [])];
  return { text: nodes.find((node) => node.nodeType === Node.TEXT_NODE && isUnder(node))?.data ?? '' };
}
