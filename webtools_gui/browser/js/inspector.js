// All that there is to say of one node, listed or not: see inspector.py.

const MOST_RELATIVES = 30;
const MOST_SEARCHED = 20000;
const OTHER_ROLES = {
  __proto__: null, h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading', img: 'img', p: 'paragraph', ul: 'list',
  ol: 'list', table: 'table', td: 'cell', th: 'columnheader', option: 'option', hr: 'separator', progress: 'progressbar', summary: 'button',
};

/** Its own position, where `positionOf` would give that of the listed element around it. */
function positionOfItself(serial, node) {
  const at = heldReading(serial).controls.findIndex(({ el, face }) => el === node || face === node);
  return at < 0 ? hold(serial, { el: node }) : at;
}

const briefOf = (serial, node) => ({ position: positionOfItself(serial, node), label: shortName(node), box: isRendered(node) ? boxOf(drawnRectOf(node)) : null });

const liesAt = (el, x, y) => [...el.getClientRects()].some((rect) => x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom);

/** The last node in `root` that is drawn at a point, but that the browser's hit test passes over. */
function untouchableAt(root, x, y, isUntouchable) {
  const inside = [...(shadowRootOf(root)?.querySelectorAll('*') ?? []), ...Element.prototype.querySelectorAll.call(root, '*')];
  const hasWords = (el) => [...el.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.textContent.trim());
  // An empty layer that lets clicks through, as one for toasts does, is not what a person points at.
  const shows = (el) => hasWords(el) || matches(el, 'a, button, input, select, textarea, img');
  return inside.slice(0, MOST_SEARCHED).findLast((el) => liesAt(el, x, y) && shows(el) && isUntouchable(el) && !whyHidden(el));
}

const takesNoPointer = (el) => getComputedStyle(el).pointerEvents === 'none' || closest(el, (each) => attr(each, 'inert') !== null);

/** The nodes at a point, from the one that is seen there to those that it covers. */
function nodesAt(serial, { x, y }, withCovered) {
  const reached = elementAt(x, y) ?? document.documentElement;
  const top = untouchableAt(reached, x, y, takesNoPointer) ?? reached;
  const covered = withCovered ? document.elementsFromPoint(x, y).filter((el) => !isWithin(top, el)) : [];
  const isBlocked = (el) => !isWithin(el, reached) && (takesNoPointer(el) || closest(reached, (each) => matches(each, ':modal')));
  const blocked = withCovered && untouchableAt(document.documentElement, x, y, (el) => !isWithin(top, el) && isBlocked(el));
  if (blocked && !covered.includes(blocked)) covered.push(blocked);
  const frame = heldReading(serial).walk.frames.findIndex(({ el }) => el === top);
  const origin = frame < 0 ? null : contentOrigin(top);
  const inner = origin && { x: (x - origin.x) / origin.scale, y: (y - origin.y) / origin.scale };
  return { nodes: [top, ...covered].slice(0, MOST_RELATIVES).map((node) => briefOf(serial, node)), frame, inner };
}

function fromHereUp(serial, el) {
  const nodes = [];
  for (; el && nodes.length < MOST_RELATIVES; el = parentOf(el)) nodes.push(briefOf(serial, el));
  return nodes;
}

const frameAndAncestors = (serial, number) => fromHereUp(serial, heldReading(serial).walk.frames[number].el);

function markedNodes(serial) {
  marks.listening.abort();
  return [...marks.targets[0].values()].map((node) => briefOf(serial, node));
}

function nameOfUnlisted(el, role) {
  const spoken = referencedBy(el, 'aria-labelledby').map((label) => label.textContent).join(' ') || attr(el, 'aria-label');
  const labels = [...(el.labels ?? [])].map((label) => label.textContent).join(' ');
  const isByContent = /^(heading|link|button|cell|columnheader|row|option|tab|menuitem|checkbox|radio|switch|treeitem)$/.test(role);
  return tidy(spoken || labels || attr(el, 'alt') || (isByContent && (textEvenIfHidden(el) ?? el.textContent)) || attr(el, 'title'));
}

function statesOf(el) {
  const checked = checkedOf(el);
  const expanded = flag(el, 'aria-expanded') ?? (tagOf(el) === 'details' ? el.open : undefined);
  return [
    isRendered(el) && !whyHidden(el) ? 'visible' : 'hidden',
    rootOf(el).activeElement === el && tagOf(el) !== 'body' && 'focused',
    isDisabled(el) && 'disabled',
    isReadOnly(el) && 'read-only',
    checked !== undefined && (checked ? 'checked' : 'unchecked'),
    expanded !== undefined && (expanded ? 'expanded' : 'collapsed'),
  ].filter(Boolean);
}

function examine([serial, position], knowsListeners) {
  const { controls } = heldReading(serial);
  const control = controls[position];
  const { el, facts, isExtra } = control;
  const listed = new Map(controls.flatMap((each) => (each.isExtra ? [] : [[each.face, each], [each.el, each]])));
  const why = isExtra ? whyNotListed(el, listed, knowsListeners) : reason('listed', `It is listed because ${whyListed(control)}.`);
  const role = (tagOf(el) === 'a' && attr(el, 'href') === null ? attr(el, 'role') : roleOf(el)) ?? OTHER_ROLES[tagOf(el)] ?? '';
  const name = facts?.text ?? nameOfUnlisted(el, role);
  const children = [...Element.prototype.querySelectorAll.call(el, ':scope > *'), ...(shadowRootOf(el)?.children ?? [])];
  const attributes = attributeNamesOf(el).filter((key) => !key.startsWith('data-webtools-')).slice(0, 100);
  const isSecret = (key) => key === 'value' && isSecretField(el);
  return {
    ...briefOf(serial, control.face),
    tag: tagOf(el), role, name,
    text: isNativeField(el) ? '' : tidy(textEvenIfHidden(el) ?? el.textContent),
    attributes: attributes.map((key) => [key, isSecret(key) ? MASKED : tidy(attr(el, key), 2000)]),
    states: statesOf(el),
    why: { ...why, others: why.others.map((other) => controls.indexOf(other)) },
    ...(why.kind === 'hidden' ? closedPartAround(el) : { closed_part: '', opener: '' }),
    is_aria_hidden: Boolean(closest(el, (each) => attr(each, 'aria-hidden') === 'true')),
    obstacles: isExtra ? [] : obstaclesOf(control),
    ancestors: fromHereUp(serial, parentOf(control.face)),
    children: children.slice(0, MOST_RELATIVES).map((node) => briefOf(serial, node)),
    locators: isExtra && el.isConnected ? [...(role && name ? [{ Kind: 'Role', Value: role, Name: name }] : []), ...locatorsOfUnlisted(el)] : [],
  };
}
