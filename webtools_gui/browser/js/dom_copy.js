// A copy of the document, hidden parts too, from which rebuild.js makes it again: see browser/dom/.
// An element is [tag, attributes, state, ...children], and a text is a string.

const MOST_COPIED = 100_000;
const DEEPEST_COPIED = 200;
const NOT_COPIED = words('script noscript meta base template object embed source track');
const CREDENTIAL_NAME = /token|csrf|xsrf|secret|nonce|password|api.?key|session/i;
const XHTML = 'http://www.w3.org/1999/xhtml';

/** A sheet from another origin cannot be read, and is left to its link. */
function rulesOf(sheet) {
  try {
    const absolute = (text) => text.replace(/url\("((?!data:|#)[^"]*)"\)/g, (whole, url) => (URL.canParse(url, sheet.href ?? document.baseURI) ? `url("${new URL(url, sheet.href ?? document.baseURI)}")` : whole));
    const textOf = (rule) => {
      const imported = rule.styleSheet && rulesOf(rule.styleSheet);
      return imported ? `@media ${rule.media.mediaText || 'all'} { ${imported} }` : absolute(rule.cssText);
    };
    return sheet.disabled ? '' : Array.from(sheet.cssRules, textOf).join('\n');
  } catch {
    return null;
  }
}

/** Returns the tree and its style sheets as JSON, or null for a page that is too large. */
function copyDom(serial) {
  const frames = heldReading(serial).walk.frames.map(({ el }) => el);
  const sheets = [];
  let count = 0;

  function stateOf(el, tag) {
    const state = {};
    if (el.namespaceURI !== XHTML) state.namespace = el.namespaceURI;
    if (tag === 'input' || tag === 'textarea') {
      const isSecret = isSecretField(el) || (el.type === 'hidden' && el.value.length >= 12);
      if (isNativeCheck(el)) state.checked = el.checked;
      else if (el.type !== 'file') state.value = el.value && isSecret ? MASKED : el.value;
    } else if (tag === 'option') state.selected = el.selected;
    else if (tag === 'img' || tag === 'video') state.size = [el.offsetWidth, el.offsetHeight];
    else if (tag === 'iframe' || tag === 'frame') state.frame = frames.indexOf(el);
    else if (tag === 'dialog') state.modal = matches(el, ':modal');
    else if (tag.includes('-')) state.defined = matches(el, ':defined');
    if (attr(el, 'popover') !== null) state.popover = matches(el, ':popover-open');
    if (el === hovered) state.hovered = true;
    if (el === active) state.focused = true;
    if (clips.has(el) && (el.scrollTop || el.scrollLeft)) state.scroll = [el.scrollLeft, el.scrollTop];
    return state;
  }

  function childrenOf(parent, depth) {
    const copies = [];
    for (let node = firstChildOf(parent); node && depth < DEEPEST_COPIED && count++ < MOST_COPIED; node = nextSiblingOf(node)) {
      const copy = typeOfNode(node) === Node.TEXT_NODE ? node.data : typeOfNode(node) === Node.ELEMENT_NODE && copyOf(node, depth);
      if (copy) copies.push(copy);
    }
    return copies;
  }

  const adoptedBy = (root) => root.adoptedStyleSheets.map((sheet) => sheets.push(rulesOf(sheet)) - 1);

  function copyOf(el, depth) {
    const tag = tagOf(el);
    if (NOT_COPIED.has(tag) || (tag === 'link' && !el.sheet)) return null;
    const rules = (tag === 'style' || tag === 'link') && el.sheet ? rulesOf(el.sheet) : null;
    if (rules !== null) return ['style', el.media ? [['media', el.media]] : [], { sheet: sheets.push(rules) - 1 }];
    const state = stateOf(el, tag);
    const attributes = attributeNamesOf(el).flatMap((name) => {
      const value = name === 'value' && 'value' in state ? state.value : name === 'src' && tag === 'img' ? el.currentSrc : attributeOf(el, name);
      if (name === 'srcset' || name === 'srcdoc' || (name === 'src' && 'frame' in state)) return [];
      return [[name, CREDENTIAL_NAME.test(name) && value.length >= 12 ? MASKED : value]];
    });
    const root = shadowRootOf(el);
    if (root) Object.assign(state, { shadow: childrenOf(root, depth + 1), adopted: adoptedBy(root), closed: root.mode === 'closed' });
    return [tag, attributes, state, ...(tag === 'textarea' ? [] : childrenOf(el, depth + 1))];
  }

  const clips = new Set([...heldReading(serial).walk.clips, document.body]);
  // A style sheet may open a menu by either.
  const innermost = (inside) => {
    let el = inside(document);
    for (let inner; el && (inner = shadowRootOf(el) && inside(shadowRootOf(el))); ) el = inner;
    return el;
  };
  const [hovered, active] = [innermost((root) => [...root.querySelectorAll(':hover')].at(-1)), innermost((root) => root.activeElement)];
  const root = document.documentElement && copyOf(document.documentElement, 0);
  const facts = { base: document.baseURI, quirks: document.compatMode !== 'CSS1Compat', scroll: [scrollX, scrollY], adopted: adoptedBy(document) };
  return root && count < MOST_COPIED ? [JSON.stringify({ ...facts, root }), JSON.stringify(sheets)] : null;
}
