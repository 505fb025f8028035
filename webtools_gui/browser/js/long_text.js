// Cuts a page of mere text where a snapshot would cut it. The browser lays such a page out anew as each
// part arrives, which for tens of megabytes takes a minute and gigabytes. It runs before hooks.js.
(() => {
  'use strict';
  const MOST_CHARACTERS = 10_000_000; // as in walk.js
  const UNDRAWN_FROM = 500_000;
  const nextFrame = requestAnimationFrame.bind(window);
  const isMereText = () => !document.querySelector('script, form');
  /** @type {CSSStyleSheet | null} */
  let veil = null;

  function cutAt(body, node, offset) {
    performance.addEventListener('webtools:whole?', (question) => question.preventDefault());
    const rest = new Range();
    rest.selectNodeContents(body);
    rest.setStart(node, offset);
    rest.deleteContents();
    window.stop();
  }

  function measure() {
    const { body } = document;
    if (!body) return 0;
    const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    let count = 0;
    for (let node; (node = /** @type {Text} */ (walker.nextNode())); count += node.length) {
      if (count + node.length <= MOST_CHARACTERS) continue;
      cutAt(body, node, MOST_CHARACTERS - count);
      break;
    }
    return count;
  }

  function unveil() {
    if (veil) document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== veil);
  }

  function beforeLayout() {
    if (document.readyState !== 'loading' || !isMereText()) return unveil();
    if (measure() > UNDRAWN_FROM && !veil && document.readyState === 'loading') {
      (veil = new CSSStyleSheet()).replaceSync('body { display: none }');
      document.adoptedStyleSheets = [veil];
    }
    nextFrame(beforeLayout);
  }

  nextFrame(beforeLayout);
  document.addEventListener('readystatechange', () => (isMereText() && measure(), unveil()), { once: true });
})();
