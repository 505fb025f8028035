// One walk of a document as it is drawn. It yields the content, and a node for each element that might be operable.

const MAX_NODES = 250_000;
const MAX_CHARACTERS = 10_000_000;
const MAX_SUSPECTS = 200;
const SKIPPED = words('head script style template noscript datalist title desc defs symbol');
const CHILDLESS = words('select textarea iframe frame video audio img input progress meter');
const SHADOW_HOSTS = words('article aside div footer header main nav p section span');
const HEADINGS = words('h1 h2 h3 h4 h5 h6');
const ROW_TAGS = words('tr li article');
const ROW_ROLES = words('row listitem article');
const BREAK = '\n';
const ONLY_TEXT = Symbol(); // in place of a first child: such text is read in one piece

// Why a rendered node is not seen all the same.
const CLIPPED = 1;
const TRANSPARENT = 2;

const probed = new WeakSet();
let isWalking = false; // it stays set if the walk is stopped from outside
const wasWalking = () => [isWalking, (isWalking = false)][0];

function announcements() {
  const listening = new AbortController();
  const listeners = collectTargets('webtools:listens', listening.signal);
  const accepting = collectTargets('webtools:accepts', listening.signal);
  const hosts = collectTargets('webtools:hosts', listening.signal);
  const states = collectTargets('webtools:states', listening.signal);
  askHooks('announce');
  listening.abort();
  for (const [{ detail }, el] of states) {
    const pairs = String(detail).split('\0').map((pair) => pair.split(/=(.*)/s));
    internals.set(el, new Map(pairs.filter(([, value]) => value !== 'null').map(([name, value]) => [name, value])));
  }
  const pressed = [...listeners].filter(([{ detail }]) => detail).map(([, el]) => el);
  return { listeners: new Set(listeners.values()), pressed: new Set(pressed), accepting: [...accepting.values()], hosts: [...hosts.values()] };
}

const intersect = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

class Walk {
  outline = new Outline();
  texts = []; // the words met so far; a node's own are texts[from..to]
  runs = []; // those of them that are drawn, each with its place in `texts`
  cells = [];
  candidates = [];
  labels = new Map();
  labelled = []; // the nodes that name their label by its id
  frames = [];
  panes = [];
  clips = [];
  backdrops = [];
  roots = [document];
  heading = null;
  modal = null;
  /** @type {string | null} */
  html = null;
  count = 0;
  lastFieldRun = -Infinity;
  hasCountedFields = false;
  hasPictures = false;
  characters = 0;
  digitsBefore = null; // the text that has just ended in a digit
  isCut = false;

  constructor() {
    measureView();
    if (latest) latest.walk.passes = null; // the change that would outdate it is taken here
    const { listeners, pressed, accepting, hosts } = announcements();
    this.listeners = listeners;
    this.pressed = pressed; // they listen for a press, and not for a click
    this.dropZones = new Set([...accepting, ...likelyDropZones()]);
    this.suspects = new Set(hosts.filter((host) => !closedRoots.has(host))); // may hide a closed shadow root
    /** @type {any} */
    const top = { veil: 0, next: document.documentElement, list: null, parent: null, visible: true, depth: 0, holdsField: 0 };
    for (let node = top; node; ) {
      const child = this.isCut ? null : node.list ? node.list.pop() : node.next;
      if (!child) {
        if (node !== top) this.leave(node);
        node = node.parent;
        continue;
      }
      if (!node.list) node.next = nextSiblingOf(child);
      const type = typeOfNode(child);
      if (type === Node.TEXT_NODE) this.addText(child.data, node, child);
      else if (type === Node.ELEMENT_NODE) node = this.enter(child, node) ?? node;
    }
  }

  /** The words inside a node, with a line break between blocks. */
  textOf({ from, to }, limit = 400) {
    let text = '';
    for (let at = from; at < to && text.length < limit; at++) text += this.texts[at].slice(0, limit);
    return text;
  }

  addText(text, parent, source) {
    if (!parent.visible) return;
    const isBlank = !/[^\s\u200b]/.test(text);
    const hasLines = !isBlank && text.includes('\n');
    const isStruck = !isBlank && isStruckOut(text, parent.el, parent.style);
    if (this.digitsBefore && !this.isAtBreak) text = markAfterDigit(this.digitsBefore, source, text) + text;
    this.digitsBefore = DIGIT.test(text.slice(-1)) ? source : null;
    const said = isBlank ? ' ' : hasLines ? text.replaceAll('\n', ' ') : text;
    // A price that is struck out is not the price, in a name either.
    if (!parent.isDecoration && !(isBlank && this.isAtBreak)) this.texts.push(isStruck ? asStruck(said) : said);
    if (parent.veil || parent.tag === 'canvas') return;
    if (!isBlank && !parent.isDecoration) this.addRun({ source, node: parent, position: this.texts.length - 1 });
    const room = MAX_CHARACTERS - this.characters;
    this.isCut = (this.characters += text.length) > MAX_CHARACTERS;
    const keepsLines = hasLines && parent.style.whiteSpaceCollapse !== 'collapse';
    const close = isStruck && !this.outline.inStruck && !this.outline.inPre && this.outline.openInline('s');
    this.outline.text(this.isCut ? text.slice(0, room) : text, isBlank, keepsLines);
    if (close) close();
  }

  addPicture(node) {
    this.hasPictures = true;
    this.addRun({ source: node.el, node, position: this.texts.length - 1, isPicture: true });
  }

  /** A run that no field can reach is let go, or it would keep every node of the page from being collected. */
  addRun(run) {
    const passed = this.runs.push(run) - 2 - REACH;
    if (passed >= 0 && passed >= this.lastFieldRun + REACH) this.runs[passed] = null;
  }

  get isAtBreak() {
    return this.texts[this.texts.length - 1] === BREAK;
  }

  addBreak() {
    if (!this.isAtBreak) this.texts.push(BREAK);
  }

  enter(el, parent) {
    const tag = tagOf(el);
    if (tag === 'title' && parent.tag) this.texts.push(` ${el.textContent} `); // an icon's
    if (SKIPPED.has(tag)) return null;
    const style = styleOf(el);
    const { display } = style;
    if (display === 'none') return null;
    this.isCut = ++this.count > MAX_NODES;
    const isInline = display === 'inline' || display === 'contents';
    if (!isInline) this.addBreak();
    const { cursor } = style;
    // Every key is given here, so that all nodes have one shape.
    const node = {
      el, tag, style, display, parent, isInline, cursor,
      role: null, from: this.texts.length, to: 0, next: null, list: null, close: /** @type {ReturnType<Outline['open']>} */ (null), kind: null,
      owner: null, stands: null, listens: false, isListItem: false, isStaticClip: false,
      drags: false, accepts: false, scrolls: false, scrollsSideways: false, isSurface: false,
      firstRun: this.runs.length, lastRun: 0, holdsField: 0, plane: parent.plane,
      depth: parent.depth + 1,
      visible: style.visibility === 'visible',
      hasPointer: cursor === 'pointer',
      veil: parent.veil, clip: parent.clip, layer: parent.layer, row: parent.row, control: parent.control,
      isInert: parent.isInert, isDecoration: parent.isDecoration, isDisabled: parent.isDisabled,
      heading: this.heading, firstCandidate: this.candidates.length, lastCandidate: 0,
    };
    const attributes = attributeNamesOf(el);
    if (tag.includes('-')) attributes.push(...(internals.get(el)?.keys() ?? []));
    if (attributes.length) this.readAttributes(node, attributes);
    if (ROW_TAGS.has(tag) || ROW_ROLES.has(node.role)) node.row = node;
    if (isCell(node)) this.cells.push(node);
    readGestures(this, node);
    this.readLayout(node);
    this.readChildren(node);
    if (node.visible) this.readSpecialTag(node);
    considerAsControl(this, node, attributes);
    if (tag === 'img' && node.visible && el.useMap) walkAreas(this, node);
    if (!node.veil) node.close = this.outline.open(node);
    if (node.next === ONLY_TEXT) {
      node.next = null;
      const text = textContentOf(el);
      if (text) this.addText(text, node, el);
    }
    return node;
  }

  leave(node) {
    node.to = this.texts.length;
    node.lastRun = this.runs.length;
    node.lastCandidate = this.candidates.length;
    node.close?.();
    if (!node.isInline) this.addBreak();
    if ((HEADINGS.has(node.tag) || node.role === 'heading') && node.to > node.from) this.heading = node;
  }

  readAttributes(node, attributes) {
    const { el } = node;
    for (const name of attributes) {
      if (name === 'role') node.role = attr(el, name).trim().toLowerCase().split(' ')[0];
      else if (name === 'aria-labelledby') this.labelled.push(node);
      else if (name === 'inert') node.isInert = true;
      else if (name === 'aria-disabled') node.isDisabled = attr(el, name) === 'true';
      else if (name === 'aria-hidden' && node.control) node.isDecoration ||= attr(el, name) === 'true';
      else if (name === 'aria-label' && node.control && !firstChildOf(el)?.data?.trim()) this.texts.push(` ${attr(el, name)} `);
      else readGestureAttribute(node, name);
    }
  }

  readLayout(node) {
    const { el, style, tag } = node;
    if (node.display === 'contents') return;
    const position = node.isInline ? 'static' : style.position; // what is out of flow is never inline
    if (position !== 'static') {
      const isFixed = position === 'fixed';
      if (isFixed || position === 'sticky') node.plane = node;
      if (isFixed || style.zIndex !== 'auto') node.layer = node;
      if (isFixed || position === 'absolute') this.readOutOfFlow(node, isFixed);
    }
    // Content that fades in as it scrolls into view is part of the page.
    if (style.opacity === '0' && !(style.transitionDuration !== '0s' && position === 'static' && rectOf(el).top > innerHeight)) {
      node.veil |= TRANSPARENT;
    }
    if (node.display === 'inline' || tag === 'html' || tag === 'body' || style.overflow === 'visible') return;
    const rect = rectOf(el);
    if (rect.width <= 1 || rect.height <= 1) node.veil |= CLIPPED;
    this.clips.push(el);
    node.clip = node.clip ? intersect(node.clip, rect) : rect;
    node.isStaticClip = position === 'static' && !node.parent.veil;
    const scrollsDown = !node.veil && canScroll(el, style);
    node.scrollsSideways = !node.veil && tag !== 'pre' && tag !== 'code' && canScrollSideways(el, style);
    node.scrolls = scrollsDown || node.scrollsSideways;
    if (node.scrolls) node.plane = node;
    if (scrollsDown) this.panes.push(el);
  }

  readOutOfFlow(node, isFixed) {
    const rect = rectOf(node.el);
    if (isFixed || node.parent.isStaticClip) {
      node.veil &= ~CLIPPED;
      node.clip = undefined;
    }
    const hasSize = rect.width > 0 && rect.height > 0;
    const isAway = isFixed ? !isInViewport(rect) : !node.clip && isOffPage(rect);
    if ((hasSize && isAway) || /^rect\((?:[01]px,? ?){4}\)$/.test(node.style.clip)) node.veil |= CLIPPED;
    const fillsViewport = rect.width >= view.width * 0.95 && rect.height >= view.height * 0.95;
    if (isFixed && fillsViewport && node.visible && node.style.pointerEvents !== 'none') this.backdrops.push(node);
  }

  readChildren(node) {
    const { el, tag } = node;
    if (CHILDLESS.has(tag) || (node.display !== 'inline' && node.style.contentVisibility === 'hidden')) return;
    const root = shadowRootOf(el);
    const assigned = tag === 'slot' ? el.assignedNodes?.() : null;
    if (root) this.roots.push(root);
    if (assigned?.length) node.list = assigned.reverse();
    else if (tag === 'details' && !el.open) node.list = [find(el, ':scope > summary')];
    else node.next = root || firstElementOf(el) ? firstChildOf(root ?? el) : ONLY_TEXT;
    // A closed root that the parser attached shows only as an element with a size and nothing in it.
    const mayHost = !root && (tag.includes('-') || (node.next === ONLY_TEXT && !node.control && SHADOW_HOSTS.has(tag) && !hasChildren(el)));
    if (mayHost && this.suspects.size < MAX_SUSPECTS && !probed.has(el)) {
      const { width, height } = rectOf(el);
      if (width && height) this.suspects.add(el);
    }
  }

  readSpecialTag(node) {
    const { el, tag } = node;
    if (tag === 'br') {
      this.addBreak();
      if (!node.veil) this.outline.lineBreak();
    } else if (tag === 'img' && el.alt?.trim()) {
      if (!node.isDecoration) this.texts.push(` ${el.alt} `);
      if (!node.veil && !node.control && !node.isDecoration) this.addPicture(node);
      if (!node.veil) this.outline.image(tidy(el.alt), el.currentSrc || el.src);
    } else if (tag === 'label') {
      const field = el.control ?? rootOf(el).getElementById(el.htmlFor); // a widget points it at any element
      if (field) this.labels.set(field, [...(this.labels.get(field) ?? []), node]);
    } else if (tag === 'dialog' && matches(el, ':modal')) {
      node.isInert = false;
      if (!this.modal || isWithin(document.activeElement, el)) this.modal = el;
    } else if ((tag === 'iframe' || tag === 'frame') && !node.veil && el.clientWidth > 1 && el.clientHeight > 1) {
      node.kind = 'frame';
      this.outline.frame(this.frames.push(node) - 1);
      this.candidates.push(node);
    }
  }
}
