// What is worked by more than a click: things to drag, places to drop them, panes to scroll and surfaces to point at.

const DRAG_CURSOR = /^(?:move|grab|grabbing|all-scroll)$|resize$/;
const DRAG_CLASS = /(?:^|[\s_-])(?:draggable|(?:drag|sortable|resiz(?:e|able))[_-]?handle)(?:\s|$)/i;
const DROP_CLASS = /(?:^|[\s_-])(?:droppable|drop[_-]?(?:zone|target|area))(?:\s|$)/i;
const DRAG_ATTRIBUTE = /^aria-grabbed$|-drag-handle-draggable-id$/;
const DROP_ATTRIBUTE = /^(?:ondrop|ondragover|aria-dropeffect)$|-droppable-id$/;
const SMALLEST_SURFACE = 48; // a smaller drawing is an icon
const PLAY_BUTTON = { left: 10, size: 32, bar: 54 }; // Chromium's, which no script can reach

/** A framework hears of a drop at its root. But where one column holds cards to drag, its like take them. */
function likelyDropZones() {
  const holders = new Set([...document.querySelectorAll('[draggable=true]')].map(parentOf));
  const zones = new Set();
  for (const holder of [...holders].slice(0, 20)) {
    const selector = CSS.escape(tagOf(holder ?? document.documentElement)) + (holder?.classList[0] ? `.${CSS.escape(holder.classList[0])}` : '');
    const board = holder && [parentOf(holder), parentOf(holder) && parentOf(parentOf(holder))];
    const columns = board?.map((el, up) => [...(el?.querySelectorAll(`:scope > ${'* > '.repeat(up)}${selector}`) ?? [])]).find(({ length }) => length > 1);
    if (selector.includes('.') || LISTS.has(selector)) for (const column of columns ?? []) zones.add(column);
  }
  return zones;
}

function readGestureAttribute(node, name) {
  const { el } = node;
  if (name === 'class') {
    const classes = attributeOf(el, name);
    if (!/dr[ao]|handle/i.test(classes)) return;
    node.drags ||= DRAG_CLASS.test(classes);
    node.accepts ||= DROP_CLASS.test(classes);
  } else if (name === 'draggable') node.drags ||= el.draggable;
  else if (name === 'aria-roledescription') node.drags ||= /^(draggable|sortable)/i.test(attr(el, name));
  else if (name.length > 5) {
    node.drags ||= DRAG_ATTRIBUTE.test(name);
    node.accepts ||= DROP_ATTRIBUTE.test(name);
  }
}

/** Settle `drags`, `accepts` and `isSurface`, once a node's attributes have been read. */
function readGestures(walk, node) {
  const { el, tag, cursor, parent } = node;
  if (tag === 'html' || tag === 'body') return void (node.drags = node.accepts = false);
  const startsCursor = cursor !== parent.cursor;
  if (walk.dropZones.size) node.accepts ||= walk.dropZones.has(el);
  // A sortable list hears the press and the drop itself, and its children are what moves.
  node.drags ||= (startsCursor && DRAG_CURSOR.test(cursor)) || (parent.accepts && parent.listens && walk.pressed.has(parent.el));
  if (tag !== 'canvas' && !(startsCursor && cursor === 'crosshair') && !(tag === 'svg' && (walk.listeners.has(el) || attr(el, 'onclick')))) return;
  const { width, height } = rectOf(el);
  node.isSurface = Math.max(width, height) >= SMALLEST_SURFACE && node.style.pointerEvents !== 'none' && node.control?.kind !== DECLARED;
}

/** A region is called by its own first words, and never by those of a control or a card in it. */
function regionName(walk, node) {
  const firstInner = walk.candidates[node.firstCandidate + 1];
  const to = node.lastCandidate > node.firstCandidate + 1 ? firstInner.from : node.to;
  const [own] = linesOf(walk.textOf({ from: node.from, to }));
  const isFirst = node.parent.firstCandidate === node.firstCandidate && node.parent.tag !== 'body';
  const title = node.heading?.to >= node.from - 3 ? node.heading : isFirst && { from: node.parent.from, to: node.from };
  const before = title && linesOf(walk.textOf(title)).at(-1);
  const called = [attr(node.el, 'id'), node.el.classList[0]].find((name) => /[a-z]{3}/i.test(name ?? ''));
  return beginningOf(tidy(attr(node.el, 'title')) || (title === node.heading && before) || own || before || called || '');
}

/** The part of an audio player that a click should reach. */
function playButtonOf(el) {
  const { left, bottom, height } = rectOf(el);
  const middle = bottom - Math.min(height, PLAY_BUTTON.bar) / 2;
  return new DOMRect(left + PLAY_BUTTON.left, middle - PLAY_BUTTON.size / 2, PLAY_BUTTON.size, PLAY_BUTTON.size);
}

function playerName(el, label) {
  const track = label || tidy(attr(el, 'title')) || /^https?:[^?]*\/([^/?]+)/.exec(el.currentSrc)?.[1] || '';
  return tidy(`${el.paused ? 'Play' : 'Pause'} ${track}`);
}
