// Makes a document again from what dom_copy.js kept. The page's policy lets none of its handlers run.
// The copy may come from anybody's file, so nothing in it is parsed as HTML.
async (/** @type {{ dom: string, styles: string }} */ { dom, styles }) => {
  const [copies, allSheets] = [JSON.parse(dom), JSON.parse(styles)];
  const afterwards = [];
  const attempt = (work) => {
    try {
      return work();
    } catch {} // a masked name may be no valid one
  };

  function build(doc, number) {
    const [{ copy, frames }, sheets] = [copies[number], allSheets[number]];
    const view = doc.defaultView;
    const adopt = (root, places) => (root.adoptedStyleSheets = places.map((at) => ((sheet) => (sheet.replaceSync(sheets[at] ?? ''), sheet))(new view.CSSStyleSheet())));

    function make(node) {
      if (typeof node === 'string') return doc.createTextNode(node);
      const [tag, attributes, state, ...children] = node;
      if (/^(script|meta|base|object|embed)$/i.test(tag)) return doc.createTextNode('');
      if (state.defined && !view.customElements.get(tag)) attempt(() => view.customElements.define(tag, class extends view.HTMLElement {}));
      const el = attempt(() => doc.createElementNS(state.namespace ?? 'http://www.w3.org/1999/xhtml', tag)) ?? doc.createElement('span');
      const loads = /^i?frame$/i.test(tag) ? /^src/i : tag === 'link' ? /^rel$/i : /^$/;
      for (const [name, value] of attributes) {
        if (!loads.test(name)) attempt(() => (name.startsWith('xlink:') ? el.setAttributeNS('http://www.w3.org/1999/xlink', name, value) : el.setAttribute(name, value)));
      }
      if (tag === 'link') el.rel = 'stylesheet';
      el.append(...children.map(make));
      if ('sheet' in state) el.textContent = sheets[state.sheet];
      for (const name of ['value', 'checked', 'selected']) if (name in state) attempt(() => (el[name] = state[name]));
      if (state.shadow) attempt(() => (el.attachShadow({ mode: 'open' }).append(...state.shadow.map(make)), adopt(el.shadowRoot, state.adopted)));
      // A picture that was not kept must still take its room.
      if (state.size?.[0]) afterwards.push(() => el.offsetWidth === state.size[0] && el.offsetHeight === state.size[1] || (el.style.cssText += `;display:inline-block;box-sizing:border-box;width:${state.size[0]}px;height:${state.size[1]}px`));
      if (state.modal) afterwards.push(() => (el.close(), el.showModal()));
      if (state.popover) afterwards.push(() => el.showPopover());
      if (state.scroll) afterwards.push(() => el.scrollTo({ left: state.scroll[0], top: state.scroll[1], behavior: 'instant' }));
      if (frames[state.frame] > number) inner.push([el, frames[state.frame]]);
      return el;
    }

    const inner = [];
    if (number && !copy.quirks) attempt(() => (doc.open(), doc.write('<!doctype html>'), doc.close()));
    const root = make(copy.root);
    root.querySelector('head')?.prepend(Object.assign(doc.createElement('base'), { href: copy.base }));
    doc.replaceChild(root, doc.documentElement);
    adopt(doc, copy.adopted);
    afterwards.push(() => view.scrollTo({ left: copy.scroll[0], top: copy.scroll[1], behavior: 'instant' }));
    return [doc, ...inner.flatMap(([frame, at]) => attempt(() => build(frame.contentDocument, at)) ?? [])];
  }

  const documents = build(document, 0);
  const loaded = (el) => new Promise((resolve) => ['load', 'error'].forEach((type) => el.addEventListener(type, resolve)));
  const loading = documents.flatMap((doc) => [...doc.querySelectorAll('link, img')].filter((el) => !(el.complete || el.sheet || el.loading === 'lazy')));
  await Promise.all(loading.map(loaded));
  await Promise.all(documents.map((doc) => (doc.documentElement.getBoundingClientRect(), doc.fonts.ready)));
  for (const doc of documents) for (const animation of doc.getAnimations()) attempt(() => animation.finish());
  afterwards.forEach(attempt);
}
