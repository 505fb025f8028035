// Image maps. An area has no box of its own: it is drawn, and clicked, on its image.

function areasOf(image) {
  const name = CSS.escape(image.useMap.slice(1));
  const map = name && rootOf(image).querySelector(`map[name="${name}"], map[id="${name}"]`);
  return map ? [...map.areas].filter((area) => area.href || attr(area, 'onclick')) : [];
}

/** The box around an area's shape, in the viewport. */
function areaRectOf(area, image) {
  const whole = rectOf(image);
  const shape = area.shape.toLowerCase();
  if (shape === 'default') return whole;
  let numbers = area.coords.split(/[\s,;]+/).filter(Boolean).map((number) => parseFloat(number) || 0);
  if (shape.startsWith('circ')) {
    const [x, y, radius = 0] = numbers;
    numbers = [x - radius, y - radius, x + radius, y + radius];
  }
  if (numbers.length < 4) return new DOMRect();
  const [xs, ys] = [0, 1].map((axis) => numbers.filter((_, at) => at % 2 === axis).sort((a, b) => a - b));
  const { x, y, scale } = contentOrigin(image);
  const box = { left: x + xs[0] * scale, top: y + ys[0] * scale, right: x + xs.at(-1) * scale, bottom: y + ys.at(-1) * scale };
  const { left, top, right, bottom } = intersect(box, whole);
  return new DOMRect(left, top, Math.max(right - left, 0), Math.max(bottom - top, 0));
}

/** Add an image's areas to the walk, as links that follow it. */
function walkAreas(walk, image) {
  for (const el of areasOf(image.el)) {
    const name = tidy(el.alt || el.title);
    const from = walk.texts.length;
    walk.texts.push(` ${name} `);
    const place = walk.candidates.length;
    walk.candidates.push({
      ...image, el, from, tag: 'area', role: null, kind: DECLARED, parent: image, owner: null, depth: image.depth + 1,
      to: from + 1, firstCandidate: place, lastCandidate: place + 1,
    });
    if (image.veil || !isWebAddress(el.href)) continue;
    walk.outline.text(' ', true);
    const close = walk.outline.openLink(el.href, false);
    walk.outline.text(name, !name);
    close();
  }
}
