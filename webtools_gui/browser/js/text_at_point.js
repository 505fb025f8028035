// The sentence and the run of text under a point or, if a frame is there, that frame and the point within it: see text_at_point.py.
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
  const pointed = texts.find(isWithin(0)) ?? texts.find(isWithin(12));
  if (!pointed) return { texts: [] };

  // A link or a bold word cuts a sentence into several nodes, which the page shows as one.
  const flows = (node) => !(node instanceof Element) || (/^(inline|contents|none)$/.test(getComputedStyle(node).display) && !node.matches('br'));
  const [before, after] = /** @type {string[][]} */ ([[], []]);
  const shownText = (node) => (node instanceof Text ? node.data : node instanceof Element && getComputedStyle(node).display !== 'none' ? [...node.childNodes].map(shownText).join('') : '');
  for (const [parts, way] of /** @type {const} */ ([[before, 'previousSibling'], [after, 'nextSibling']])) {
    for (let node = /** @type {Node} */ (pointed); node; ) {
      const next = node[way] ?? node.parentElement;
      if (!next || !flows(next)) break;
      if (node[way]) parts.push(shownText(next));
      node = next;
    }
  }
  const [start, own] = [before.reverse().join(''), pointed.data];
  const sentences = new Intl.Segmenter(undefined, { granularity: 'sentence' }).segment(`${start}${own}${after.join('')}`.replace(/\s/g, ' '));
  const caret = document.caretRangeFromPoint(x, y);
  const offset = caret?.startContainer === pointed ? Math.min(caret.startOffset, own.trimEnd().length - 1) : own.search(/\S/);
  return { texts: [sentences.containing(start.length + offset)?.segment ?? '', own] };
}
