// The row, card or section of a control: what tells twins apart, and what shows that a row was recycled.

const LONGEST_NAME = 64;
const BEGINNING = 28;
const PLACE_NAMES = { __proto__: null, tr: 'row', row: 'row', li: 'item', listitem: 'item', section: 'section', fieldset: 'group', form: 'form', nav: 'navigation', dialog: 'dialog', header: 'header', footer: 'footer' };

const lookOf = ({ tag, type, role, text, placeholder }) =>
  // A countdown in a label does not make it another control.
  [tag, type, role, text.replace(/\d+ ?(s|secs?|seconds?)\b/g, ''), placeholder].join('|');

const leadsSomewhere = ({ short_href, href }) => Boolean(href) && short_href !== '#' && !href.startsWith('javascript:');

/** The lines of a container, but for the control's own words. A heading comes first. */
function linesAround(walk, container, node) {
  const before = walk.textOf({ from: container.from, to: node.from }, 240);
  const lines = linesOf(`${before}${BREAK}${walk.textOf({ from: node.to, to: container.to }, 240)}`);
  const { heading } = node;
  const title = heading && heading.from >= container.from && heading.to <= node.from && tidy(walk.textOf(heading));
  return (title ? [title, ...lines.filter((line) => line !== title)] : lines).filter((line) => /[\p{L}\p{N}]/u.test(line));
}

/** For each twin, the largest ancestor that holds none of the others. */
function territories(twins) {
  const holders = new Map();
  for (const { node } of twins) {
    for (let above = node.parent; above; above = above.parent) {
      const count = (holders.get(above) ?? 0) + 1;
      holders.set(above, count);
      if (count > 1) break; // all further up is above a shared node, where no climb below goes
    }
  }
  return twins.map(({ node }) => {
    let top = node;
    while (top.parent.el && holders.get(top.parent) === 1) top = top.parent;
    return top;
  });
}

function placeTwin(walk, control, territory, shared) {
  const { node } = control;
  const { row } = node;
  const isOwn = (line) => !shared.has(line);
  control.territory = territory;
  for (const container of row && row.depth >= territory.depth ? [row, territory] : [territory]) {
    const label = attr(container.el, 'aria-label');
    const lines = container === node ? [] : [...(label ? [tidy(label)] : []), ...linesAround(walk, container, node)];
    if (!lines.some(isOwn)) continue;
    const kind = PLACE_NAMES[container.role] ?? PLACE_NAMES[container.tag] ?? 'card';
    return Object.assign(control, { container, kind, lines });
  }
  if (control.rowHeading) return Object.assign(control, { container: null, kind: 'row', lines: [control.rowHeading] });
  // Flat markup: nothing wraps the twin, so it belongs to the words before it.
  const before = linesOf(walk.textOf({ from: Math.max(0, territory.from - 12), to: territory.from }, 2000)).filter(isOwn).at(-1);
  const heading = node.heading && tidy(walk.textOf(node.heading));
  return Object.assign(control, { container: null, kind: 'section', lines: [...new Set([heading, before])].filter(Boolean) });
}

/** How many of its lines each twin needs before it reads unlike the others. */
function countDistinguishingLines(twins) {
  const uses = new Map();
  const prefixes = twins.map(({ lines }) => lines.slice(0, 6).map((_, last) => lines.slice(0, last + 1).join(BREAK)));
  for (const prefix of prefixes.flat()) uses.set(prefix, (uses.get(prefix) ?? 0) + 1);
  twins.forEach((twin, at) => {
    const telling = prefixes[at].findIndex((prefix) => uses.get(prefix) === 1 && /\p{L}/u.test(prefix));
    twin.telling = telling < 0 ? prefixes[at].length : telling + 1;
    twin.isAmbiguous = uses.get(prefixes[at][twin.telling - 1]) !== 1;
  });
}

/** What is too long for a name is a passage, which its first words identify. */
const beginningOf = (label) => (label.length > LONGEST_NAME ? `${label.slice(0, BEGINNING).replace(/[ ·]+\S*$/, '')}…` : label);

function placeTwins(walk, twins, commonLabels) {
  const found = territories(twins);
  twins.forEach((twin, at) => placeTwin(walk, twin, found[at], commonLabels));
  countDistinguishingLines(twins);
  const labels = twins.map(({ lines, telling }) => lines.slice(0, telling).join(' · '));
  const alike = Map.groupBy(labels, beginningOf);
  twins.forEach((twin, at) => {
    const beginning = beginningOf(labels[at]);
    const label = twin.isAmbiguous || alike.get(beginning)?.length === 1 ? beginning : labels[at];
    const rank = twin.isAmbiguous ? `(${at + 1} of ${twins.length})` : '';
    twin.facts.context = [label ? twin.kind : 'the page', label && quoted(label), rank].filter(Boolean).join(' ');
  });
}

/** Give each control `look`, `lines`, `telling` and `twins`, and each twin its `facts.context`. */
function placeControls(walk, controls) {
  const groups = Map.groupBy(controls, (control) => (control.look = lookOf(control.facts)));
  const commonLabels = new Set([...groups.values()].filter((group) => group.length > 1).map(([{ facts }]) => facts.text));
  for (const group of groups.values()) {
    const [{ facts: first }] = group;
    // Links that go to one place are interchangeable.
    const areAlike = group.length === 1 || group.every(({ facts }) => leadsSomewhere(facts) && facts.href === first.href);
    if (!areAlike) placeTwins(walk, group, commonLabels);
    for (const control of group) {
      control.group = group;
      control.twins = areAlike ? 0 : group.length - 1;
      if (!areAlike) continue;
      const { node } = control;
      const isInRow = node.row && node.row !== node && !leadsSomewhere(control.facts);
      control.lines = isInRow ? linesAround(walk, node.row, node) : [];
      control.telling = 1;
      if (control.rowHeading) control.facts.context = `row ${quoted(control.rowHeading)}`;
    }
  }
}

/** Whether a control of a later walk stands for what an earlier one did. Figures may tick outside the telling lines. */
function isSameThing(shown, now) {
  if (shown.look !== now.look || shown.facts.href !== now.facts.href || shown.facts.name !== now.facts.name) return false;
  if (!shown.lines.length) return true;
  // A twin that has lost its siblings has no territory, so its surroundings are read at the same height again.
  let { lines } = now;
  if (shown.container && shown.container.depth - shown.node.depth !== (now.container?.depth ?? NaN) - now.node.depth) {
    let container = now.node;
    for (let up = shown.node.depth - shown.container.depth; up > 0 && container.parent.el; up--) container = container.parent;
    const label = attr(container.el, 'aria-label');
    lines = [...(label ? [tidy(label)] : []), ...linesAround(now.walk, container, now.node)];
  }
  const gist = (all) => all.slice(0, 4).map((line, at) => (at < shown.telling ? line : line.replace(/[\d.,:]+/g, ''))).join(BREAK);
  const isRow = shown.container ? shown.kind === 'row' || shown.kind === 'item' : !shown.twins;
  return isRow ? gist(lines) === gist(shown.lines) : gist(lines.slice(0, shown.telling)) === gist(shown.lines.slice(0, shown.telling));
}
