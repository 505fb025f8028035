// Finds what the pointer had to be over for an element to show: see recorder.js, which hands in its `listen`.
// A style sheet's menu is known by its rule. A script's is known by where the pointer was when it appeared.
(/** @type {(type: string, listener: (event: any, element: any) => unknown) => void} */ listen) => {
  const CONTROLS = 'a, button, label, summary, [role^=menuitem]';
  const ENTERING = /^(pointer|mouse)(over|enter)$/;
  const MOST_GAP_PIXELS = 24;
  const CHANGES = { subtree: true, childList: true, attributes: true };

  let visit = null; // the element under the pointer, where the pointer entered it, and whether a listener answered
  let shown = new WeakSet();
  let appearedDuring = new WeakMap();
  let isStale = true;

  const observer = new MutationObserver(() => {
    isStale = true;
    // An observer is called as each listener returns, while `window.event` is still that listener's.
    if (visit && ENTERING.test(window.event?.type ?? '')) visit.isAnswered = true;
  });
  observer.observe(document, CHANGES);
  for (const type of ['transitionend', 'animationend']) listen(type, () => (isStale = true));

  function lineOf(element) {
    return element ? [element, ...lineOf(element.parentElement ?? element.getRootNode().host)] : [];
  }

  function noteWhatAppeared() {
    if (!isStale) return;
    const earlier = shown;
    [shown, isStale] = [new WeakSet(), false];
    const walk = (parent) => {
      for (let element = parent.firstElementChild; element; element = element.nextElementSibling) {
        const { width, height, right } = element.getBoundingClientRect();
        if (!width || !height) {
          const { display, overflow } = getComputedStyle(element);
          if (display === 'none' || (overflow !== 'visible' && !element.matches('html, body'))) continue;
        } else if (right + scrollX > 0 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
          shown.add(element);
          if (!earlier.has(element)) appearedDuring.set(element, visit);
        }
        if (element.shadowRoot) (observer.observe(element.shadowRoot, CHANGES), walk(element.shadowRoot));
        walk(element);
      }
    };
    walk(document);
  }

  listen('pointerover', ({ clientX, clientY }, element) => {
    noteWhatAppeared();
    const entered = element.closest(CONTROLS) ?? element;
    if (entered === visit?.element) return;
    const { left, top } = entered.getBoundingClientRect();
    visit = entered.matches('html, body') ? null : { element: entered, offset: [clientX - left, clientY - top] };
  });

  function floatsBeside(menu, opener) {
    const [a, b] = [menu.getBoundingClientRect(), opener.getBoundingClientRect()];
    const covers = (over, { x, y, width, height }) =>
      Math.abs(2 * (x - over.x) + width - over.width) < over.width && Math.abs(2 * (y - over.y) + height - over.height) < over.height;
    const gap = Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);
    return ['absolute', 'fixed'].includes(getComputedStyle(menu).position) && gap <= MOST_GAP_PIXELS && !covers(a, b) && !covers(b, a);
  }

  /** What a timer or a request adds may have nothing to do with the pointer, so it must look like a menu. */
  function scriptsOpenerOf(element) {
    const line = lineOf(element.closest(CONTROLS) ?? element);
    const during = appearedDuring.get(line[0]);
    if (!during?.element.isConnected || appearedDuring.get(during.element) === during) return null;
    const menu = line.findLast((each) => appearedDuring.get(each) === during);
    return during.isAnswered || floatsBeside(menu, during.element) ? { ...during, menu } : null;
  }

  function rulesIn(holder) {
    try {
      return [...(holder.cssRules ?? [])].flatMap((rule) => [rule, ...(rule instanceof CSSStyleRule ? [] : rulesIn(rule))]);
    } catch {
      return []; // Another origin's style sheet cannot be read.
    }
  }

  /** The nearest one, if there are menus within menus. */
  function sheetsOpenerOf(element) {
    const shows = ({ display, visibility, opacity }) => (display && display !== 'none') || visibility === 'visible' || opacity === '1';
    const menus = new Map(); // by opener
    for (const { selectorText, style } of [...element.getRootNode().styleSheets].flatMap(rulesIn)) {
      if (!selectorText?.includes(':hover') || !shows(style)) continue;
      for (const selector of selectorText.split(/,(?![^(]*\))/)) {
        const hovered = selector.match(/^([^(]*:hover[^\s(]*) /)?.[1];
        const menu = hovered && CSS.supports(`selector(${selector})`) && element.closest(selector);
        const opener = menu && menu.parentElement?.closest(hovered);
        if (opener && !opener.matches('html, body, a, button') && !menus.get(opener)?.contains(menu)) menus.set(opener, menu);
      }
    }
    const nearest = lineOf(element).find((each) => menus.has(each));
    if (!nearest) return null;
    const { width, height } = nearest.getBoundingClientRect();
    return { element: nearest, offset: [width / 2, height / 2], menu: menus.get(nearest) };
  }

  return {
    /** The elements that open the way to `element`, the outermost first, each with a point on it and its menu. */
    openersOf(element) {
      noteWhatAppeared();
      const found = new Map();
      for (let opener; (opener = sheetsOpenerOf(element) ?? scriptsOpenerOf(element)) && !found.has(opener.element); ) {
        element = opener.element;
        const { left, top } = element.getBoundingClientRect();
        found.set(element, { opener: element, point: [left + opener.offset[0], top + opener.offset[1]], menu: opener.menu });
      }
      return [...found.values()].reverse();
    },
    /** After a step: a replay has the same menus open by then, and what comes next may be that step's doing. */
    forget() {
      visit = null;
      appearedDuring = new WeakMap();
    },
    stop: () => observer.disconnect(),
  };
}
