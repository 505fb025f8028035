// Reads records with a recipe's selectors, and proposes recipes that would give known records.
(() => {
  const ATTRIBUTES = ["href", "src", "alt", "title", "aria-label", "datetime", "value", "content"];
  const NUMBER = String.raw`(-?\d[\d,]*(?:\.\d+)?)`;
  const MAX_HOLDERS = 12, MAX_SAMPLES = 3, MAX_PICKED = 30, MAX_PROPOSALS = 3, TIME_LIMIT_MS = 10000;

  const collapse = (text) => text.replace(/\s+/g, " ").trim();
  const place = (node) => Array.prototype.indexOf.call(node.parentNode.children, node) + 1;
  const isBlank = (value) => value == null || value.length === 0;
  const escapePattern = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

  // ---- Reading ----

  function select(item, selector) {
    if (!selector) return [item];
    // Playwright reaches an item's siblings, which querySelectorAll does only from their parent.
    if (!/^:scope\s*[+~]/.test(selector)) return [...item.querySelectorAll(selector)];
    return [...item.parentNode.querySelectorAll(selector.replace(":scope", `$& > :nth-child(${place(item)})`))];
  }

  function readNode(node, { attribute = "", as_written = false }) {
    if (!attribute) return collapse(as_written ? node.textContent : (node.innerText ?? node.textContent));
    const text = node.getAttribute(attribute);
    if (text === null) return null;
    const isAddress = (attribute === "href" || attribute === "src") && URL.canParse(text, node.baseURI);
    return isAddress ? new URL(text, node.baseURI).href : collapse(text);
  }

  function readField(item, rule) {
    const nodes = select(item, rule.selector);
    return (rule.many ? nodes : nodes.slice(0, 1)).map((node) => readNode(node, rule));
  }

  const read = (items, rules) => items.map((item) => rules.map((rule) => readField(item, rule)));

  // ---- Finding a value ----

  const knownTexts = new Map();

  /** All that an element says, its descendants' attributes aside. */
  function textOf(node) {
    if (!knownTexts.has(node)) {
      knownTexts.set(node, `${readNode(node, {})}\n${readNode(node, { as_written: true })}`);
    }
    return knownTexts.get(node);
  }

  function holds(text, value) {
    if (typeof value === "string") return text.includes(value);
    return (text.match(new RegExp(NUMBER, "g")) ?? []).some((n) => Math.abs(toNumber(n)) === Math.abs(value));
  }

  const toNumber = (text) => Number(text.replaceAll(",", ""));
  const firstOf = (value) => (Array.isArray(value) ? value[0] : value);

  /** The innermost elements under `root` that show `value`, or carry it in an attribute. */
  function holdersOf(root, value) {
    const shown = [];
    const descend = (node) => {
      if (shown.length > 20 * MAX_HOLDERS || !holds(textOf(node), value)) return false;
      if (!node.checkVisibility() && getComputedStyle(node).display !== "contents") return false;
      if (![...node.children].filter(descend).length) shown.push(node);
      return true;
    };
    descend(root);
    const carries = (node) => attributesWith(node, value).length;
    const carriers = [root, ...root.querySelectorAll(ATTRIBUTES.map((name) => `[${name}]`).join())];
    shown.sort((a, b) => textOf(a).length - textOf(b).length);
    return [...shown.slice(0, MAX_HOLDERS), ...carriers.filter(carries).slice(0, MAX_HOLDERS)];
  }

  const attributesWith = (node, value) =>
    ATTRIBUTES.filter(
      (attribute) => node.getAttribute(attribute) === value || readNode(node, { attribute }) === value,
    );

  // ---- Selectors, the sturdiest first ----

  /** Classes and ids with digits are usually generated, and change with the next build. */
  const isSteady = (name) => /^[a-z][a-z_-]*$/i.test(name);

  function namesOf(node) {
    const tag = CSS.escape(node.localName);
    const marks = ["data-testid", "itemprop"]
      .filter((name) => isSteady(node.getAttribute(name) ?? ""))
      .map((name) => `[${name}="${node.getAttribute(name)}"]`);
    const classes = [...node.classList].filter(isSteady).slice(0, 4);
    return [...marks, ...classes.map((name) => `${tag}.${name}`), tag];
  }

  function pathFrom(root, node, step) {
    const steps = [];
    for (; node !== root; node = node.parentElement) steps.unshift(step(node));
    return steps.join(" > ");
  }

  const byTag = (node) => CSS.escape(node.localName);
  const byPlace = (node) => `${byTag(node)}:nth-child(${place(node)})`;
  const byPlaceFromEnd = (node) =>
    `${byTag(node)}:nth-last-child(${node.parentNode.children.length + 1 - place(node)})`;

  function itemSelectors(item) {
    if (item === document.body) return ["body"];
    const own = namesOf(item), parent = item.parentElement, scopes = [];
    for (let node = parent; node && scopes.length < 9; node = node.parentElement) {
      const names = [...(isSteady(node.id) ? [`#${node.id}`] : []), ...namesOf(node)];
      scopes.push(...names.map((name) => (node === parent ? `${name} > ` : `${name} `)));
    }
    scopes.push(`${["body", pathFrom(document.body, parent, byPlace)].filter(Boolean).join(" > ")} > `);
    const kinds = item.localName === "tr" ? [...own, "tr:has(> td)"] : own;
    if (item.localName === "dt") kinds.push("dt:not(dt + dt)");
    return [...new Set([...own.slice(0, -1), ...scopes.flatMap((scope) => kinds.map((kind) => scope + kind))])];
  }

  function fieldSelectors(root, node) {
    if (node === root) return [""];
    const inParent = node.parentElement === root ? [] : namesOf(node.parentElement);
    const lastByTag = (step) => (step === node ? byTag(step) : byPlace(step));
    return [
      ...namesOf(node),
      ...inParent.map((name) => `${name} > ${byTag(node)}`),
      ...[byTag, lastByTag, byPlace, byPlaceFromEnd].map((step) => `:scope > ${pathFrom(root, node, step)}`),
      `${byTag(node)}:not([class])`,
    ];
  }

  // ---- Rules ----

  /** Patterns that cut `value` out of `text`, the most general first. */
  function patternsFor(text, value) {
    if (typeof value === "number") {
      const match = [...text.matchAll(new RegExp(NUMBER, "g"))].find(([n]) => toNumber(n) === value);
      if (!match) return [];
      const before = text.slice(0, match.index).match(/[^\s\d]+ ?$/)?.[0];
      const after = text.slice(match.index + match[0].length).match(/^ ?[^\s\d]+/)?.[0];
      return [NUMBER, before && escapePattern(before) + NUMBER, after && NUMBER + escapePattern(after)].filter(Boolean);
    }
    const at = text.indexOf(value);
    if (at < 0) return [];
    if (text === value) return [null];
    const before = text.slice(0, at), after = text.slice(at + value.length);
    const starts = before ? [before.match(/\S+ ?$/)[0], before.match(/\S ?$/)[0]].map(escapePattern) : ["^"];
    const ends = after ? [after.match(/^ ?\S/)[0], after.match(/^ ?\S+/)[0]].map(escapePattern) : ["$"];
    return starts.flatMap((start) => ends.map((end) => `${start}(.+?)${end}`));
  }

  function valueOf(item, rule) {
    const cut = (text) => (text !== null && rule.pattern ? (text.match(rule.pattern)?.[1] ?? null) : text);
    const texts = readField(item, rule).map(cut).filter((text) => text !== null);
    const values = rule.number ? texts.map(toNumber) : texts;
    return rule.many ? values : values[0];
  }

  const same = (a, b) => (isBlank(a) && isBlank(b)) || JSON.stringify(a) === JSON.stringify(b);

  /** A term's definition stands beside it, not inside it. */
  function rootsOf(item) {
    const definition = item.localName === "dt" && select(item, ":scope ~ dd")[0];
    return definition ? [item, definition] : [item];
  }

  function* rulesFor(item, name, whole) {
    const value = firstOf(whole), kind = { name, many: Array.isArray(whole), number: typeof value === "number" };
    for (const root of rootsOf(item)) {
      const beside = (inner) => `:scope ~ dd ${inner.replace(":scope ", "")}`.trim();
      for (const holder of holdersOf(root, value)) {
        const readings = [{}, { as_written: true }, ...attributesWith(holder, value).map((attribute) => ({ attribute }))];
        // A value that fills a link in one record may fill only the cell around it in the next.
        for (let node = holder; root.contains(node); node = node.parentElement) {
          for (const reading of readings) {
            for (const pattern of patternsFor(readNode(node, reading) ?? "", value)) {
              for (const inner of fieldSelectors(root, node)) {
                yield { ...kind, ...reading, pattern, selector: root === item ? inner : beside(inner) };
              }
            }
          }
        }
      }
    }
  }

  function ruleFor(items, name, values) {
    const samples = values.map((_, at) => at).filter((at) => !isBlank(values[at]));
    // A field that is blank in every record gets a selector that matches nothing.
    if (!samples.length) return { name, selector: ":not(*)", many: Array.isArray(values[0]) };
    for (const at of samples.slice(0, MAX_SAMPLES)) {
      const rules = [...rulesFor(items[at], name, values[at])];
      if (!rules.length) return null;
      rules.sort((a, b) => Number(!b.pattern) - Number(!a.pattern));
      const rule = rules.find((rule) => items.every((item, n) => same(valueOf(item, rule), values[n])));
      if (rule) return rule;
    }
    return null;
  }

  // ---- Items ----

  const shownValues = (record) => Object.values(record).map(firstOf).filter((value) => !isBlank(value));

  function shows(item, record) {
    return shownValues(record).every((value) =>
      rootsOf(item).some((root) => holds(textOf(root), value) || holdersOf(root, value).length),
    );
  }

  /** Narrow `selector` to one match for each record, by place, when the records are only some of its matches. */
  function narrow(selector, matches, records) {
    let at = 0;
    const picked = records.map((record) => {
      while (at < matches.length && !shows(matches[at], record)) at++;
      return matches[at++];
    });
    if (picked.includes(undefined)) return null;
    const places = [...new Set(picked.map(place))], first = places[0], last = places.at(-1);
    if (last - first + 1 === places.length) {
      return first === last
        ? `${selector}:nth-child(${first})`
        : `${selector}:nth-child(n+${first}):nth-child(-n+${last})`;
    }
    return places.length > MAX_PICKED ? null : `${selector}:is(${places.map((n) => `:nth-child(${n})`).join(", ")})`;
  }

  /** The elements that may be the first record's item, the smallest first. */
  function firstItems(record) {
    const found = new Set();
    for (const holder of shownValues(record).slice(0, 3).flatMap((value) => holdersOf(document.body, value))) {
      for (let node = holder; document.body.contains(node); node = node.parentElement) found.add(node);
    }
    return [...found].filter((node) => shows(node, record)).sort((a, b) => textOf(a).length - textOf(b).length);
  }

  function propose(records) {
    const deadline = performance.now() + TIME_LIMIT_MS, proposals = [];
    const names = [...new Set(records.flatMap(Object.keys))];
    const selectors = [...new Set(firstItems(records[0]).flatMap(itemSelectors))];
    const all = (selector) => [...document.querySelectorAll(selector)];
    const failed = [];
    // Selectors that match just the records come before those that pick them by place.
    for (const byPlaces of [false, true]) {
      for (let selector of selectors) {
        if (performance.now() > deadline || proposals.length === MAX_PROPOSALS) return proposals;
        let items = all(selector);
        if (byPlaces) {
          selector = (items.length > records.length && narrow(selector, items, records)) || "";
          items = selector ? all(selector) : [];
        }
        if (items.length !== records.length) continue;
        if (failed.some((tried) => tried.every((item, at) => item === items[at]))) continue;
        const fields = [];
        const fits = (name) => fields.push(ruleFor(items, name, records.map((r) => r[name]))) && fields.at(-1);
        if (names.every(fits)) proposals.push({ items: selector, fields });
        else failed.push(items);
      }
      if (proposals.length) break;
    }
    return proposals;
  }

  return { read, propose };
})()
