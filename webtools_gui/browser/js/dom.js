// Reading the DOM safely. This file and those after it share one scope in an isolated world: see isolated_world.py.

// A form's fields shadow its properties (<input name="children">), so these go through the prototypes.
const getter = (type, name) => {
  const get = /** @type {() => any} */ (Object.getOwnPropertyDescriptor(type.prototype, name)?.get);
  return (node) => get.call(node);
};
const method = (type, name) => {
  const native = type.prototype[name];
  return (node, argument) => native.call(node, argument);
};
const typeOfNode = getter(Node, 'nodeType');
const firstChildOf = getter(Node, 'firstChild');
const firstElementOf = getter(Element, 'firstElementChild');
const textContentOf = getter(Node, 'textContent');
const nextSiblingOf = getter(Node, 'nextSibling');
const parentNodeOf = getter(Node, 'parentNode');
const tagOf = getter(Element, 'localName');
const openRootOf = getter(Element, 'shadowRoot');
const slotOf = getter(Element, 'assignedSlot');
const titleOf = getter(Document, 'title');
const attributeOf = method(Element, 'getAttribute');
const attributeNamesOf = method(Element, 'getAttributeNames');
const rectOf = method(Element, 'getBoundingClientRect');
const matches = method(Element, 'matches');
const hasChildren = method(Node, 'hasChildNodes');
const rootOf = method(Node, 'getRootNode');
const find = method(Element, 'querySelector');
const checkVisibility = method(Element, 'checkVisibility');

// A custom element may give its role and state through `ElementInternals`, which hooks.js passes on.
const internals = new WeakMap();
const attr = (element, name) => attributeOf(element, name) ?? internals.get(element)?.get(name) ?? null;

/** A link's absolute address. In a drawing, `href` is an object that holds the attribute as written. */
function addressOf({ href, baseURI }) {
  if (typeof href === 'string') return href;
  return href?.baseVal && URL.canParse(href.baseVal, baseURI) ? new URL(href.baseVal, baseURI).href : '';
}

/** A failure that the caller is told in these words. */
class Refusal extends Error {
  mayPass = false;
}

const words = (list) => new Set(list.split(' '));
const tidy = (text, limit = 300) => (text || '').replace(/[\s\u200b]+/g, ' ').trim().slice(0, limit).toWellFormed();
const quoted = (text) => JSON.stringify(tidy(text));

// A computed style is live, and making one costs as much as reading two of its properties.
const styles = new WeakMap();
function styleOf(element) {
  let style = styles.get(element);
  if (!style) styles.set(element, (style = getComputedStyle(element)));
  return style;
}

/** A rebuilt page has a made-up address, and its real one as its base: see rebuild.js. */
const ownAddress = () => (origin === 'http://past.invalid' ? new URL(document.baseURI) : location);

// Asking the window for its size is slow, so a walk asks once.
let view = null;
const measureView = () => (view = { width: innerWidth, height: innerHeight, page: ownAddress().href.split('#')[0], site: `${ownAddress().origin}/` });

const closedRoots = new WeakMap();
const shadowRootOf = (element) => openRootOf(element) ?? closedRoots.get(element);

/** The parent as drawn: through slots, and out of shadow roots. */
function parentOf(element) {
  const parent = slotOf(element) ?? parentNodeOf(element);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = closedRoots.get(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

const isWithin = (element, ancestor) => Boolean(closest(element, (node) => node === ancestor));
const isRendered = (element) => checkVisibility(element, { visibilityProperty: true });
const isInViewport = (rect) => rect.right > 0 && rect.bottom > 0 && rect.left < innerWidth && rect.top < innerHeight;
const isOffPage = (rect) => (rect.right <= 0 && rect.right + scrollX <= 0 && document.dir !== 'rtl') || (rect.bottom <= 0 && rect.bottom + scrollY <= -view.height);

/** Whether a person sees the element itself, and not just something painted in its place. */
function isPlainlyVisible(element) {
  if (!checkVisibility(element, { visibilityProperty: true, opacityProperty: true })) return false;
  const rect = rectOf(element);
  const { clip, clipPath, position } = getComputedStyle(element);
  const isPutAway = position === 'absolute' && (clip !== 'auto' || clipPath === 'inset(50%)' || rect.right + scrollX <= 0);
  return rect.width > 2 && rect.height > 2 && !isPutAway;
}

/** The innermost element that a click at this point would reach. */
function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let root; hit && (root = shadowRootOf(hit)); ) {
    // Over slotted text, a root answers with its host; the list goes on to what is drawn around the slot.
    const inner = root.elementFromPoint(x, y);
    const next = inner === hit ? root.elementsFromPoint(x, y).find((node) => node.getRootNode() === root) : inner;
    if (!next || next === hit) break;
    hit = next;
  }
  return hit;
}

// Where composed events are seen with their real target: the window, and the inside of each closed root.
let closedRootList = [];
function listenEverywhere(type, listener, signal) {
  closedRootList = closedRootList.filter((reference) => reference.deref());
  for (const scope of [window, ...closedRootList.map((reference) => reference.deref())]) {
    scope?.addEventListener(type, listener, { capture: true, signal });
  }
}

/** Collect the targets of events of one type until `signal` fires. The innermost view of each event wins. */
function collectTargets(type, signal) {
  const targets = new Map();
  listenEverywhere(type, (event) => targets.set(event, event.composedPath()[0]), signal);
  return targets;
}

/** Ask hooks.js. It answers no by cancelling the event. */
const askHooks = (question) => performance.dispatchEvent(new Event(`webtools:${question}`, { cancelable: true }));

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Wait until a frame has been drawn and its observers have run. A hidden document draws none. */
const nextFrame = () =>
  new Promise((resolve) => {
    const fallback = setTimeout(resolve, 60);
    requestAnimationFrame(() => {
      clearTimeout(fallback);
      scheduler.postTask(resolve, { priority: 'background' });
      setTimeout(resolve, 20); // a page that is never idle starves background tasks
    });
  });
