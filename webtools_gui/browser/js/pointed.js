// The text under a point or, if a frame is there, that frame and the point within it: see pointed.py.
([x, y]) => {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  if (element?.matches('iframe, frame')) {
    const { left, top } = element.getBoundingClientRect();
    return { frame: element, point: [x - left - element.clientLeft, y - top - element.clientTop] };
  }
  const isWithin = (reach) => (node) => {
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()].some((line) => Math.max(line.left - x, x - line.right, line.top - y, y - line.bottom) <= reach);
  };
  const near = [...(element?.childNodes ?? []), ...(element?.shadowRoot?.childNodes ?? []), document.caretRangeFromPoint(x, y)?.startContainer];
  const texts = /** @type {Text[]} */ (near.filter((node) => node?.nodeType === Node.TEXT_NODE && node.nodeValue?.trim()));
  // A line is a few pixels high on a screenshot that fits its panel, so a near miss counts.
  return { text: (texts.find(isWithin(0)) ?? texts.find(isWithin(12)))?.data ?? '' };
}
