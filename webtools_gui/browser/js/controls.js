// Which of the walk's nodes a person could operate, each of them once.

const CONTROL_TAGS = words('button input select textarea summary');
const CONTROL_ROLES = words(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem ' +
    'combobox listbox textbox searchbox slider spinbutton',
);
const GROUP_ROLES = words('dialog alertdialog tabpanel tablist menu menubar tree grid table region group radiogroup toolbar application main document');
const HANDLERS = words('onclick ondblclick onmousedown onmouseup onpointerdown onpointerup onmouseenter onmouseover oncontextmenu');
const LISTS = words('ul ol tbody');
const LONGEST_CARD = 300;

// A node's kind. A declared control says what it is; a guessed one has only a listener, a pointer or a tab index.
const DECLARED = 'declared';
const GUESSED = 'guessed';
const REGION = 'region'; // a place to drop on, scroll or point at, which takes nothing from the controls in it

const isDressable = (el) => tagOf(el) === 'input' && ['checkbox', 'radio', 'file'].includes(el.type);
const isEditingHost = (el) => el.isContentEditable === true && !parentNodeOf(el).isContentEditable;

const isRegion = (node) => (node.accepts || node.scrolls) && node.control?.kind !== DECLARED;

function kindOf(walk, node, attributes) {
  const { el, tag, role, parent } = node;
  const isLink = tag === 'a' && (attributes.includes('href') || attributes.includes('xlink:href'));
  if (isLink || CONTROL_TAGS.has(tag) || CONTROL_ROLES.has(role)) return DECLARED;
  if (tag === 'area') return null; // it is listed with its image
  if ((tag === 'body' || attributes.includes('contenteditable')) && isEditingHost(el)) return DECLARED;
  if ((tag === 'video' || tag === 'audio') && el.controls) return DECLARED;
  if (tag === 'html' || tag === 'body' || (tag === 'label' && (el.control || el.htmlFor)) || GROUP_ROLES.has(role)) return null;
  node.listens = walk.listeners.has(el) || attributes.some((name) => HANDLERS.has(name));
  if (node.control?.kind === DECLARED && !(node.listens && node.control.role === 'combobox')) return null;
  if (node.isSurface) return REGION;
  if (node.drags) return GUESSED;
  const startsPointer = node.hasPointer && !parent.hasPointer;
  if (node.listens || startsPointer || (attributes.includes('tabindex') && el.tabIndex >= 0)) return GUESSED;
  // A list with one listener for all its items: the items are what a person clicks.
  node.isListItem = parent.kind === GUESSED && parent.listens && LISTS.has(parent.tag);
  return node.isListItem ? GUESSED : null;
}

function considerAsControl(walk, node, attributes) {
  if (!node.visible || node.kind) return;
  const { el, tag } = node;
  if (tag === 'label' && el.control && isDressable(el.control) && !isPlainlyVisible(el.control)) {
    node.kind = DECLARED;
    node.stands = el.control; // the label stands for the input that it hides
  } else {
    node.kind = kindOf(walk, node, attributes) ?? (isRegion(node) ? REGION : null);
  }
  if (!node.kind) return;
  walk.candidates.push(node);
  if (node.kind === DECLARED && tag !== 'a') walk.lastFieldRun = node.firstRun;
  if (node.kind === REGION) return;
  node.owner = node.control;
  if (node.role !== 'listbox') node.control = node;
}

/** A link around a float or a positioned image has no box of its own. */
function drawnRectOf(element) {
  const rect = rectOf(element);
  if (rect.width && rect.height) return rect;
  for (const child of element.children instanceof HTMLCollection ? element.children : []) {
    const inner = drawnRectOf(child);
    if (inner.width && inner.height) return inner;
  }
  if (getComputedStyle(element).display !== 'contents') return rect;
  const range = new Range();
  range.selectNodeContents(element);
  return range.getBoundingClientRect();
}

/** A widget may keep its input in a transparent wrapper, and draw its label or its choice in that place. */
function paintedBoxOf(node, rect) {
  if (node.veil !== TRANSPARENT || !node.parent.veil || node.style.pointerEvents === 'none' || rect.height <= 4) return null;
  let box = node.parent;
  while (box.veil) box = box.parent;
  if (!box.el) return null;
  const isWidget = node.role === 'combobox' || rootOf(box.el) instanceof ShadowRoot;
  return isWidget && rectOf(box.el).height <= rect.height + 40 ? box.el : null;
}

/** Settle what is operated (`el`) and what is clicked for it (`face`). Null if a person could do neither. */
function asControl(walk, node, dressed) {
  const { el, tag, parent } = node;
  if (node.isInert) return null;
  if (node.stands) {
    if (node.veil || dressed.has(node.stands)) return null;
    const rect = drawnRectOf(el);
    if (!rect.width || !rect.height) return null;
    dressed.add(node.stands);
    return { node, el: node.stands, face: el, rect };
  }
  let rect = tag === 'area' ? areaRectOf(el, parent.el) : tag === 'audio' ? playButtonOf(el) : drawnRectOf(el);
  let face = tag === 'area' ? parent.el : el;
  if (tag === 'input' || tag === 'select' || tag === 'textarea') {
    if (walk.labels.get(el)?.some((label) => label.stands && !label.veil && rectOf(label.el).width)) return null;
    const box = paintedBoxOf(node, rect);
    if (box) return { node, el, face: box, rect: rectOf(box) };
    if (parent.veil || (attr(el, 'aria-hidden') === 'true' && el.tabIndex < 0)) return null;
    if (tag === 'select' && node.veil && (node.owner?.kind === DECLARED || node.style.pointerEvents === 'none')) return null;
    if (node.veil & CLIPPED || rect.width <= 4 || rect.height <= 4) {
      // A widget may keep its input out of sight and paint a box around it.
      if (node.role !== 'combobox' && !isDressable(el)) return null;
      if (node.owner?.kind === DECLARED) return null;
      face = parent.el;
      rect = rectOf(face);
    } else if (node.veil && tag !== 'select' && node.role !== 'combobox' && !isDressable(el) && el.type !== 'range') {
      return null;
    }
  } else if (node.veil) {
    const showsOnHover = node.veil === TRANSPARENT && node.row && !node.row.veil && node.style.pointerEvents !== 'none';
    if (!showsOnHover) return null;
  }
  return rect.width && rect.height ? { node, el, face, rect } : null;
}

/** Whether a node with no words is still something to click, and not a spacer. */
function showsSomething(walk, { el, style, hasPointer }) {
  const isPainted = style.backgroundImage !== 'none' || style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.borderTopWidth !== '0px';
  const isNamed = attr(el, 'aria-label') || tooltipOf(el) || ['::before', '::after'].some((part) => getComputedStyle(el, part).content !== 'none');
  const isPicture = style.content !== 'normal' || matches(el, 'img, svg, svg *, canvas, :has(img, svg)');
  return hasPointer || isPainted || isNamed || isPicture || walk.backdrops.some((backdrop) => backdrop.el === el);
}

/** Why a guess is wrong, if it is: it may be only a wrapper around other controls, or a part of one. */
function flawOfGuess(walk, { node, rect }, fieldLabels) {
  if (fieldLabels.has(node.el)) return 'label';
  if (node.drags) return null;
  const text = tidy(walk.textOf(node), Infinity);
  const { owner } = node;
  if (!text && !showsSomething(walk, node)) return 'blank';
  if (owner?.kind === DECLARED) return text.length < 3 ? null : 'part'; // such as the cross that clears a select
  if (node.lastCandidate - node.firstCandidate > 12) return 'wrapper';
  const inside = walk.candidates.slice(node.firstCandidate + 1, node.lastCandidate);
  const inner = inside.filter((other) => other.owner === node);
  const isLarge = rect.width * rect.height > view.width * view.height * 0.4;
  if (!inner.length) return text.length < LONGEST_CARD || ((node.hasPointer || node.listens) && !isLarge) ? null : 'large';
  const isFieldsBox = inside.some(({ tag, role }) => role === 'combobox' || ((tag === 'input' || role === 'textbox') && !node.row));
  const isDialogsBox = [node, node.parent].some(({ tag, role }) => (role ?? tag)?.endsWith('dialog'));
  if (isLarge || text.length > LONGEST_CARD || isFieldsBox || isDialogsBox) return 'wrapper';
  if (node.isListItem && !node.hasPointer && inner.some(({ kind }) => kind === DECLARED)) return 'wrapper';
  const innerLength = inner.reduce((sum, other) => sum + tidy(walk.textOf(other), Infinity).length + 1, 0);
  return text.length > innerLength && (node.hasPointer || inner.length <= 3) ? null : 'wrapper';
}

/** @returns {[number, number]} */
const centreOf = (rect) => [(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2];

function isScrolledOut({ node, rect }) {
  const [x, y] = centreOf(rect);
  const { clip } = node.parent;
  return Boolean(clip) && node.style.position !== 'fixed' && (x < clip.left || x > clip.right || y < clip.top || y > clip.bottom);
}

/** Drop what lies behind a modal dialog, or behind anything else that fills the viewport. */
function inFrontOfModals(walk, controls) {
  if (walk.modal) return controls.filter(({ face }) => isWithin(face, walk.modal));
  const backdrops = walk.backdrops.filter(({ style }) => !(style.zIndex < 0));
  if (!backdrops.length) return controls;
  const isRaised = backdrops.some(({ style }) => style.zIndex > 0);
  const front = new Set();
  // Things in one stacking layer are all in front or all behind, so a few that are on screen speak for the rest.
  for (const [layer, members] of Map.groupBy(controls, ({ node }) => node.layer)) {
    const onScreen = members.filter((control) => isInViewport(control.rect) && !isScrolledOut(control)).slice(0, 8);
    const isUncovered = ({ face, rect }) => {
      const stack = document.elementsFromPoint(...centreOf(intersect(rect, new DOMRect(0, 0, innerWidth, innerHeight))));
      const hit = stack[0] && elementAt(...centreOf(rect));
      if (hit && isWithin(hit, face)) return true;
      return !backdrops.some(({ el }) => !isWithin(face, el) && (stack.includes(el) || isWithin(hit, el)));
    };
    const isInside = (control) => backdrops.some(({ el }) => isWithin(control.face, el));
    if (onScreen.length ? onScreen.some(isUncovered) : !isRaised || isInside(members[0])) front.add(layer);
  }
  return controls.filter(({ node }) => front.has(node.layer));
}

/** The operable elements and the frames of a walk, in page order, and how many more are behind a modal. `drop` hears why one is left out. */
function controlsOf(walk, drop) {
  const dressed = new Set();
  const controls = [];
  const fields = walk.labelled.filter(({ el, role }) => isNativeField(el) || VALUE_ROLES.has(role) || role === 'radiogroup');
  const fieldLabels = new Set(fields.flatMap(({ el }) => referencedBy(el, 'aria-labelledby')));
  for (const node of walk.candidates) {
    const control = asControl(walk, node, dressed);
    if (!control) continue;
    const flaw = node.kind === GUESSED && flawOfGuess(walk, control, fieldLabels);
    if (flaw && !node.accepts && !node.scrolls) {
      drop?.(node, flaw);
      continue;
    }
    if (flaw) node.kind = REGION;
    controls.push(control);
  }
  const single = withoutDoubles(walk, controls);
  const front = inFrontOfModals(walk, single);
  if (drop) {
    for (const { node } of new Set(controls).difference(new Set(single))) drop(node, 'double');
    for (const { node } of new Set(single).difference(new Set(front))) drop(node, 'behind');
  }
  return [front, single.length - front.length];
}

/** Whether it is only the part of a closed list that shows what was chosen. */
function showsChoice({ el, tag, role, owner }) {
  if (owner.role !== 'combobox' || tag === 'input') return false;
  return role === 'textbox' ? !el.isContentEditable : /^(listbox|option)$/.test(role) && flag(owner.el, 'aria-expanded') === false;
}

/** A menu item around its link, or a button around a button, is one thing to a person. The inner one is kept. */
function withoutDoubles(walk, controls) {
  const doubles = new Set();
  const faces = new Set(controls.filter(({ el, face }) => el !== face).map(({ face }) => face));
  for (const { node } of controls) {
    const { owner } = node;
    // The painted knob of a switch whose input is listed.
    if (node.kind === GUESSED && faces.has(node.parent.el) && !tidy(walk.textOf(node))) doubles.add(node);
    if (owner?.kind !== DECLARED || node.kind !== DECLARED || owner.stands || owner.role === 'option') continue;
    if (showsChoice(node)) {
      doubles.add(node);
      continue;
    }
    const isField = node.tag === 'input' && owner.role === 'combobox' && !tidy(walk.textOf(owner));
    const isSame = node.to > node.from && tidy(walk.textOf(node)) === tidy(walk.textOf(owner));
    if (isField || (isSame && owner.role !== 'combobox' && !owner.el.isContentEditable)) doubles.add(owner);
  }
  return controls.filter(({ node }) => !doubles.has(node));
}
