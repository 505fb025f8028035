// Painting over secrets in a screenshot. The page is not touched: the picture is.

/** Where the secrets and the secret fields show, as [x, y, width, height]. `secrets` is a pattern, or empty. */
function secretBoxes(secrets) {
  const rects = [];
  const range = new Range();
  for (const root of latest?.walk.roots ?? [document]) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const nodes = [];
    let text = '';
    while (walker.nextNode()) {
      nodes.push({ node: walker.currentNode, start: text.length });
      text += walker.currentNode.data;
    }
    const place = (offset) => nodes.findLast(({ start }) => start <= offset);
    const pattern = new RegExp(secrets || '(?!)', 'g');
    for (const { index, 0: { length } } of text.matchAll(pattern)) {
      const [first, last] = [place(index), place(index + length - 1)];
      range.setStart(first.node, index - first.start);
      range.setEnd(last.node, index + length - last.start);
      rects.push(...range.getClientRects());
    }
    for (const field of root.querySelectorAll('input:not([type=password]), textarea, select')) {
      if ((valueOf(field) || field.placeholder || '').search(pattern) >= 0 || (field.value && isSecretField(field))) rects.push(rectOf(field));
    }
  }
  return rects.filter(isInViewport).map(({ x, y, width, height }) => [x, y, width, height].map(Math.round));
}

async function paintOver(jpeg, boxes) {
  const bytes = Uint8Array.from(atob(jpeg), (character) => character.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d'));
  brush.drawImage(picture, 0, 0);
  brush.scale(picture.width / innerWidth, picture.width / innerWidth);
  for (const [x, y, width, height] of boxes) brush.fillRect(x - 1, y - 1, width + 2, height + 2);
  const painted = await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.8 });
  return btoa(Array.from(new Uint8Array(await painted.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''));
}
