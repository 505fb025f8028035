// Makes a document again from what dom_copy.js kept. The page's policy lets none of its handlers run.
// The copy may come from anybody's file, so nothing in it is parsed as HTML.
// It returns the commands that rebuilding.py calls, for one page after another.
() => {
  const LOADING_MS = 5000;
  const { append, setAttribute, setAttributeNS } = Element.prototype; // A form's fields shadow its methods.
  const attempt = (work) => {
    try {
      return work();
    } catch {} // a masked name may be no valid one
  };
  const isSheet = (node) => /^(style|link)$/.test(node.localName ?? node[0]);
  const isHead = (node) => node[0] === 'head' && typeof node !== 'string';
  let [allSheets, documents, marked] = /** @type {any[][]} */ ([[], [], []]);
  let headSheets = '';
  let hovered = /** @type {any} */ (null);

  function build(doc, copies, number, loading, afterwards) {
    const [{ copy, frames }, sheets] = [copies[number], allSheets[number]];
    const view = doc.defaultView;
    const inner = [];
    const adopt = (root, places) => (root.adoptedStyleSheets = places.map((at) => ((sheet) => (sheet.replaceSync(sheets[at] ?? ''), sheet))(new view.CSSStyleSheet())));

    function setAttributes(el, attributes) {
      for (const [name, value] of attributes) {
        attempt(() => (name.startsWith('xlink:') ? setAttributeNS.call(el, 'http://www.w3.org/1999/xlink', name, value) : setAttribute.call(el, name, value)));
      }
    }

    function make(node) {
      if (typeof node === 'string') return doc.createTextNode(node);
      const [tag, attributes, state, ...children] = node;
      if (/^(.*:)?(script|meta|base|object|embed)$/i.test(tag)) return doc.createTextNode('');
      if (state.defined && !view.customElements.get(tag)) attempt(() => view.customElements.define(tag, class extends view.HTMLElement {}));
      // To the parser, a prefix as in <o:p> is a part of the name.
      const el = attempt(() => (state.namespace ? doc.createElementNS(state.namespace, tag) : doc.createElement(tag))) ?? doc.createElement('span');
      const loads = el instanceof view.HTMLIFrameElement || el instanceof view.HTMLFrameElement ? /^(src|sandbox)/i : el instanceof view.HTMLLinkElement ? /^(rel|integrity)$/i : /^$/;
      setAttributes(el, attributes.filter(([name]) => !loads.test(name)));
      if (el instanceof view.HTMLLinkElement) el.rel = 'stylesheet';
      if ((tag === 'link' && el.href && !el.disabled) || (tag === 'img' && el.src && el.loading !== 'lazy')) {
        loading.push(new Promise((resolve) => ['load', 'error'].forEach((type) => el.addEventListener(type, resolve))));
      }
      for (const child of children) append.call(el, make(child));
      if ('sheet' in state) el.textContent = sheets[state.sheet];
      for (const name of ['value', 'checked', 'selected']) if (name in state && el[name] !== state[name]) attempt(() => (el[name] = state[name]));
      // No locator reaches into a closed root, so it must not do so here.
      const root = state.shadow && attempt(() => el.attachShadow({ mode: state.closed ? 'closed' : 'open' }));
      if (root) attempt(() => (root.append(...state.shadow.map(make)), adopt(root, state.adopted)));
      restore(el, state);
      if (frames[state.frame] > number) inner.push([el, frames[state.frame]]);
      return el;
    }

    function restore(el, state) {
      // A picture that was not kept must still take its room.
      if (state.size?.[0]) afterwards.push(() => el.offsetWidth === state.size[0] && el.offsetHeight === state.size[1] || (el.style.cssText += `;display:inline-block;box-sizing:border-box;width:${state.size[0]}px;height:${state.size[1]}px`));
      if (state.modal) afterwards.unshift(() => (el.close(), el.showModal()));
      if (state.popover) afterwards.unshift(() => el.showPopover());
      if (state.focused) afterwards.push(() => el.focus({ preventScroll: true }));
      if (state.scroll) afterwards.push(() => el.scrollTo({ left: state.scroll[0], top: state.scroll[1], behavior: 'instant' }));
      if (state.marked) marked.push(el);
      if (state.hovered && !number) hovered = el;
    }

    // Loading the style sheets takes longest, so those of the page before stay if they are the same.
    const [, attributes, state, ...children] = copy.root;
    const head = children.find(isHead) ?? ['head', [], {}];
    const own = JSON.stringify([copy.base, head.slice(3).filter(isSheet)]);
    const keepsSheets = !number && own === headSheets;
    if (!number) headSheets = own;
    if (number && !copy.quirks) attempt(() => (doc.open(), doc.write('<!doctype html>'), doc.close()));
    const root = doc.documentElement;
    for (const node of [...root.childNodes, ...doc.head.childNodes]) if (node !== doc.head && !(keepsSheets && isSheet(node) && node.parentNode === doc.head)) node.remove();
    for (const name of root.getAttributeNames()) root.removeAttribute(name);
    setAttributes(root, attributes);
    restore(root, state);
    doc.head.prepend(Object.assign(doc.createElement('base'), { href: copy.base }));
    doc.head.append(...head.slice(3).filter((node) => !(keepsSheets && isSheet(node))).map(make));
    root.append(...(copy.root[0] === 'html' ? children.filter((node) => node !== head) : [copy.root]).map(make));
    adopt(doc, copy.adopted);
    afterwards.push(() => view.scrollTo({ left: copy.scroll[0], top: copy.scroll[1], behavior: 'instant' }));
    return [doc, ...inner.flatMap(([frame, at]) => attempt(() => build(frame.contentDocument, copies, at, loading, afterwards)) ?? [])];
  }

  function finishAnimations() {
    for (const doc of documents) for (const animation of doc.getAnimations()) attempt(() => animation.finish());
  }

  /** Where the pointer goes next. In a menu that hovering opens, it must first rest on what is around. */
  function nextPoint() {
    finishAnimations();
    let el = hovered;
    while (el && !(el.checkVisibility({ visibilityProperty: true }) && el.getBoundingClientRect().height)) el = el.parentElement ?? el.getRootNode().host;
    if (!el || el.matches(':hover')) return null;
    const { x, y, width, height } = el.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }

  return {
    /** `styles` is null if they are those of the page before. */
    async show(/** @type {{ tree: string, styles: string | null }} */ { tree, styles }) {
      if (styles !== null) [allSheets, headSheets] = [JSON.parse(styles), ''];
      const [loading, afterwards] = [[], []];
      [marked, hovered] = [[], null];
      documents = build(document, JSON.parse(tree), 0, loading, afterwards);
      const fonts = () => Promise.all(documents.map((doc) => (doc.documentElement.getBoundingClientRect(), doc.fonts.ready)));
      await Promise.race([Promise.all(loading).then(fonts), new Promise((resolve) => setTimeout(resolve, LOADING_MS))]);
      finishAnimations();
      afterwards.forEach(attempt);
      return nextPoint();
    },
    nextPoint,
    sendMarks: (most) => marked.slice(0, most).forEach((el, at) => el.dispatchEvent(new Event(`webtools:mark${at}`, { composed: true }))),
  };
}
