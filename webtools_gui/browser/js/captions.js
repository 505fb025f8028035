// Naming a field that has no label as a person does: by the words drawn beside it, and by its row's and column's headings.

const REACH = 50; // how many phrases and fields away in the markup a caption may be written
const LONGEST_CAPTION = 80;
const LONGEST_CHOICE = 300; // a checkbox may stand before a whole sentence
const SLACK = 4; // pixels by which neighbours may overlap
const INDENT = 44;
const TALLEST_GAP = 24;
const TALLEST_WRAPPER = 140;
const FARTHEST = { left: 600, right: 300, above: 48, below: 16 };
const SWITCH_STATE = /^(?:on|off|enabled|disabled)$/i;
const OPPOSITE = { left: 'right', right: 'left', above: 'below', below: 'above' };

const isCheck = ({ el, node }) => isNativeCheck(el) || CHECK_ROLES.has(node.role);
const isSlider = ({ el, node }) => el.type === 'range' || node.role === 'slider';
const isFigure = ({ text }) => /\p{N}/u.test(text) && !/\p{L}{3}/u.test(text);
const isFieldControl = (control) => isNativeField(control.el) || isCheck(control) || VALUE_ROLES.has(control.node.role) || isEditingHost(control.el);
const overlap = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
const enclosing = (a, b) => ({ left: Math.min(a.left, b.left), top: Math.min(a.top, b.top), right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom) });
const shareLine = (a, b) => overlap(a, b, 'top', 'bottom') > Math.min(a.bottom - a.top, b.bottom - b.top) * 0.4;

function nodeAbove(node, test) {
  while (node.el && !test(node)) node = node.parent;
  return node.el ? node : null;
}

function commonAncestor(a, b) {
  while (a !== b) [a, b] = a.depth > b.depth ? [a.parent, b] : [a, b.parent];
  return a;
}

// ---- Tables, whose markup says what a heading is.

const isCell = ({ tag, role }) => tag === 'td' || tag === 'th' || CELL_ROLES.has(role);
const isHeadingCell = (cell) => cell.role === 'columnheader' || cell.parent.parent.tag === 'thead' || (cell.tag === 'th' && attr(cell.el, 'scope') !== 'row');
const tableOf = (cell) => nodeAbove(cell, ({ tag, role }) => tag === 'table' || TABLE_ROLES.has(role));

/** For each table, its rows that hold headings and no other words. */
function headingRows(walk) {
  const rows = [...Map.groupBy(walk.cells, (cell) => cell.row ?? cell.parent).values()].filter((cells) => {
    if (cells.length < 2 && cells[0].parent.parent.tag !== 'thead') return false;
    const worded = cells.filter((cell) => tidy(walk.textOf(cell)) || (isHeadingCell(cell) && picturedText(cell.el)));
    return worded.length > Number(cells.some((cell) => cell.holdsField)) && worded.every(isHeadingCell);
  });
  return Map.groupBy(rows, ([cell]) => tableOf(cell));
}

/** A body that scrolls under its headings is often a table of its own, right below theirs. */
function splitHeader(tables, body) {
  if (!body) return [];
  const pane = nodeAbove(body, ({ scrolls }) => scrolls);
  const [own, top] = [rectOf(body.el), Math.max(rectOf(body.el).top, pane ? rectOf(pane.el).top : -Infinity)];
  const isAbove = (rect) => Math.abs(rect.bottom - top) < TALLEST_GAP && Math.abs(rect.left - own.left) < TALLEST_GAP;
  const found = [...tables].find(([table, rows]) => table && table.lastRun <= body.firstRun && rows.at(-1).at(-1).lastRun === table.lastRun && isAbove(rectOf(table.el)));
  return found?.[1] ?? [];
}

/** Words that CSS draws on a field's empty label, on what stands before it, or on its own wrapper; or the name of an icon before it. */
function drawnCaption(walk, { el, node }) {
  const sibling = el.previousElementSibling;
  const places = [...(walk.labels.get(el) ?? []).map((label) => label.el), sibling && !tidy(sibling.textContent) && sibling, node.parent.holdsField === 1 && node.parent.el];
  const texts = places.filter(Boolean).flatMap((place) => ['::before', '::after'].map((pseudo) => tidy(drawnText(place, pseudo), LONGEST_CAPTION)));
  const icon = sibling && matches(sibling, 'svg, [role=img]') && tidy(attr(sibling, 'aria-label') ?? find(sibling, 'title')?.textContent, LONGEST_CAPTION);
  return [...texts, icon || ''].find((text) => /\p{L}{2}/u.test(text));
}

/** The headings over a cell, the widest first. A row of filters may also stand over its headings. */
function columnHeading(walk, cell, rows) {
  const [x] = centreOf(rectOf(cell.el));
  const earlier = rows.filter(([first]) => first.firstRun <= cell.firstRun && first.row !== cell.row);
  const follows = (row, next) => !next || row[0].parent.el.nextElementSibling === next[0].parent.el;
  const nearest = earlier.slice(earlier.findLastIndex((row, at) => !follows(row, earlier[at + 1])) + 1);
  const over = (nearest.length || !isHeadingCell(cell) ? nearest : rows.slice(0, 1))
    .map((row) => row.find((heading) => (heading.rect ??= rectOf(heading.el)).left <= x && x <= heading.rect.right))
    .filter(Boolean);
  // A heading that spans the cell before this one too is a section's, and that cell holds the caption.
  const spansMore = over.at(-1)?.rect.width > rectOf(cell.el).width * 1.3;
  return spansMore ? '' : tidy(over.map((heading) => linesOf(walk.textOf(heading))[0] ?? picturedText(heading.el)).join(' '), LONGEST_CAPTION);
}

// ---- Everything else, by where it is drawn.

/** The fields and the phrases near those in `unnamed`, in the order of the markup. */
function piecesAround(walk, fields, unnamed, withPictures) {
  const flip = unnamed[0].node.style.direction === 'rtl';
  const placed = ({ left, top, right, bottom }) => ({ left: flip ? -right : left, top, right: flip ? -left : right, bottom });
  const isNear = new Uint8Array(walk.runs.length);
  for (const { node } of unnamed) isNear.fill(1, Math.max(node.firstRun - REACH, 0), node.firstRun + REACH);
  const [pieces, range, waiting] = [/** @type {any[]} */ ([]), new Range(), fields.toReversed()];
  const fieldNodes = new Set(fields.map(({ node }) => node));
  const labels = new Set([...walk.labels.values()].flat());
  for (let at = 0; at <= walk.runs.length; at++) {
    while (waiting.at(-1)?.node.firstRun <= at) {
      const control = waiting.pop();
      pieces.push({ control, node: control.node, rect: placed(control.rect), plane: control.node.parent.plane });
    }
    if (!isNear[at] || !walk.runs[at]) continue;
    const { source, node, position, isPicture } = walk.runs[at];
    if (fieldNodes.has(node.control) || (isPicture && !withPictures)) continue;
    range.selectNodeContents(source);
    const lines = (isPicture ? [rectOf(source)] : [...range.getClientRects()]).filter(({ width }) => width).map(placed);
    if (!lines.length) continue;
    const [last, text, isOperable] = [pieces.at(-1), walk.texts[position], node.control?.kind === DECLARED];
    const between = last?.lines && walk.textOf({ from: last.position + 1, to: position });
    const end = !isPicture && !last?.isPicture && last?.lines?.at(-1);
    if (end && !between.includes(BREAK) && (!shareLine(end, lines[0]) || lines[0].left - end.right < end.bottom - end.top)) {
      Object.assign(last, { position, text: last.text + between + text, isOperable: last.isOperable && isOperable });
      last.lines.push(...lines);
      last.rect = lines.reduce(enclosing, last.rect);
    } else {
      const isTaken = Boolean(nodeAbove(node, (other) => labels.has(other)));
      pieces.push({ node, position, text, lines, isPicture, isOperable, isTaken, rect: lines.reduce(enclosing), plane: node.plane });
    }
  }
  return pieces.filter(({ control, text }) => control || /[\p{L}\p{N}]/u.test(text));
}

/** On which side of a field a rectangle lies, and how far. */
function sideOf(rect, field) {
  if (shareLine(rect, field)) {
    if (rect.right <= field.left + SLACK) return { side: 'left', gap: field.left - rect.right };
    if (rect.left >= field.right - SLACK) return { side: 'right', gap: rect.left - field.right };
    // A label that floats in its field begins where the text will. A unit stands at the other end.
    return rect.left >= field.left - SLACK && rect.left < (field.left + field.right) / 2 ? { side: 'inside', gap: 0 } : null;
  }
  const isIndented = rect.top < field.top && rect.left < field.left && field.left - rect.left <= INDENT;
  if (overlap(rect, field, 'left', 'right') <= 0 && !isIndented) return null;
  return rect.top < field.top ? { side: 'above', gap: field.top - rect.bottom } : { side: 'below', gap: rect.top - field.bottom };
}

/** Whether a phrase is drawn as a part of the field after it, as `https://`, `+44` or `USD` may be. */
function isPrefix(piece, field) {
  if (!piece?.text || piece.node.parent !== field.node.parent || /^\p{Lu}\p{Ll}/u.test(tidy(piece.text))) return false;
  const place = sideOf(piece.rect, field.rect);
  return place?.side === 'left' && place.gap < 4 * SLACK && piece.node.style.backgroundColor !== 'rgba(0, 0, 0, 0)';
}

/** The nearest piece on each side of a field. What is fixed or scrolls apart from it is beside it only by chance. */
function neighboursOf(pieces, at) {
  const field = pieces[at];
  const found = {};
  for (const piece of pieces.slice(Math.max(at - REACH, 0), at + REACH)) {
    if (piece === field || piece === field.prefix || piece.plane !== field.plane) continue;
    const wraps = piece.lines?.length > 1 && shareLine(piece.rect, field.rect) && overlap(piece.rect, field.rect, 'left', 'right') > SLACK;
    for (const rect of wraps ? piece.lines : [piece.rect]) {
      const place = sideOf(rect, field.rect);
      if (place && !(found[place.side]?.gap <= place.gap)) found[place.side] = { piece, gap: place.gap };
    }
  }
  return found;
}

/** The phrase on one side of a field, if it could be its caption. */
function phraseAt(field, side) {
  const { piece, gap } = field.beside[side] ?? {};
  if (!piece?.text || piece.isOperable || piece.isTaken || gap > FARTHEST[side]) return null;
  if (tidy(piece.text).length > (isCheck(field.control) ? LONGEST_CHOICE : LONGEST_CAPTION)) return null;
  if (isSlider(field.control) && isFigure(piece)) return null; // an end of its scale, or its value
  // Words that are wrapped up with one other field are that field's.
  const box = nodeAbove(piece.node, (node) => node.holdsField);
  const isAnothers = box?.holdsField === 1 && commonAncestor(box, field.node) !== box;
  return isAnothers ? null : piece;
}

/** In `a ☐ b ☐` and `☐ a ☐ b`, the words between two fields are settled by the end that has none. */
function captionsFollow(field, before) {
  const after = OPPOSITE[before];
  const endOf = (side) => {
    let [end, steps] = [field, 0];
    for (; steps < REACH; steps++) {
      const next = phraseAt(end, side)?.fields[side];
      if (!next || !phraseAt(next, OPPOSITE[side]) || isCheck(next.control) !== isCheck(field.control)) break;
      end = next;
    }
    return end;
  };
  const [first, last] = [endOf(before), endOf(after)];
  if (!phraseAt(last, after)) return false;
  if (!phraseAt(first, before)) return before === 'left' || first === last || first.beside.below.gap + SLACK < last.beside.above.gap;
  return before === 'left' && isCheck(field.control) && last.beside.right.gap <= last.beside.left.gap + 3 * SLACK;
}

/** The phrase at the head of a field's row or column, past the other fields in it. */
function headOf(field, side) {
  field.heads ??= {};
  if (!(side in field.heads)) {
    const { piece, gap } = field.beside[side] ?? {};
    field.heads[side] = piece?.beside && gap <= FARTHEST[side] ? headOf(piece, side) : phraseAt(field, side);
  }
  return field.heads[side];
}

/** Fields that stand side by side, with headings that do so too, are a grid. */
function gridHeading(field) {
  const own = headOf(field, 'above');
  const isBeside = (side) => {
    const other = field.beside[side]?.piece.beside && headOf(field.beside[side].piece, 'above');
    return other && other !== own && shareLine(other.rect, own.rect);
  };
  return own && (isBeside('left') || isBeside('right')) ? own : null;
}

const isSentence = ({ text }) => /\s.*\s.*[.!]$/.test(tidy(text));
const isTitle = (piece) => Boolean(nodeAbove(piece.node, ({ tag }) => HEADINGS.has(tag) || tag === 'legend' || tag === 'caption'));

function captionOf(field) {
  const { control, node } = field;
  const isChoice = isCheck(control);
  const depthWith = (piece) => commonAncestor(piece.node, node).depth;
  const isWrappedWith = (piece) => commonAncestor(piece.node, node).holdsField === 1 && node.depth - depthWith(piece) <= 3;
  const [inside, left, right, over, under] = ['inside', 'left', 'right', 'above', 'below'].map((side) => phraseAt(field, side));
  // A panel or an overlay from elsewhere in the markup may be drawn over a field, or after it, by chance.
  const isAtHand = (piece) => piece.node === node.parent || (commonAncestor(piece.node, node).tag !== 'body' && node.depth - depthWith(piece) <= 2);
  if (inside && !isChoice && isAtHand(inside)) return inside;
  const heading = gridHeading(field);
  const hugs = isChoice && right && field.beside.right.gap < 4 * SLACK;
  if (heading && !hugs && !(left && depthWith(left) > depthWith(heading) && isWrappedWith(left))) {
    control.rowHeading = tidy(headOf(field, 'left')?.text);
    return heading;
  }
  const followsInLine = right && captionsFollow(field, 'left');
  if (isChoice && (left || right)) {
    if (left && right && control.el.type !== 'radio' && SWITCH_STATE.test(tidy(right.text)) && !left.fields.left) return left;
    if (left && right && depthWith(left) !== depthWith(right)) return depthWith(left) > depthWith(right) ? left : right;
    if (followsInLine || left) return followsInLine ? right : left;
  }
  const isOverSeveral = over && (field.beside.below?.piece.control || overlap(over.rect, field.beside.right?.piece.control ? field.beside.right.piece.rect : {}, 'left', 'right') > 0);
  const isLabel = (piece) => Boolean(nodeAbove(piece.node, ({ tag }) => tag === 'label'));
  const isPlain = (piece) => isLabel(piece) || (!/[.!]$/.test(tidy(piece.text)) && tidy(piece.text).length <= 30);
  // A placeholder says what the field is for, so only what is surely its caption is added to that.
  const isSure = (piece) => !tidy(attr(control.el, 'placeholder')) || isLabel(piece) || (isWrappedWith(piece) && !isTitle(piece) && isPlain(piece));
  // A title is a group's if the next field comes before another title does.
  const isGroupsTitle = over && under && isTitle(over) && (under.fields.below || field.beside.right?.piece.control);
  const isOnlyProseAbove = over && under && (isSentence(over) || isGroupsTitle) && !isWrappedWith(over) && isWrappedWith(under);
  const followsBelow = under && isPlain(under) && (isWrappedWith(under) || under.fields.below || over) && (isOnlyProseAbove || captionsFollow(field, 'above'));
  const isOverUsable = over && !followsBelow && isSure(over) && !(isTitle(over) && isOverSeveral);
  if (left && !(followsInLine && left.fields.left) && !(isOverUsable && depthWith(over) > depthWith(left))) return left;
  if (right && followsInLine && isAtHand(right) && (right.fields.right || left?.fields.left) && !isOverUsable) return right;
  if (isOverUsable) return over;
  if (followsBelow) return isSure(under) ? under : null;
  if (isChoice && under && isPlain(under)) return under;
  // A word that follows is a caption if it is written as one. A unit is not.
  if (right && followsInLine && isAtHand(right) && isPlain(right) && isSure(right) && /^\p{Lu}\p{Ll}{2}/u.test(tidy(right.text))) return right;
  return [right, under].find((piece) => piece && isLabel(piece) && isWrappedWith(piece)) ?? null;
}

/** The first words in a small box that holds only this field. A sentence between them and it is help. */
function titleInWrapper(pieces, at) {
  const field = pieces[at];
  let title = null;
  for (const piece of pieces.slice(Math.max(at - 3, 0), at).reverse()) {
    const box = commonAncestor(piece.node, field.node);
    if (!piece.text || box.holdsField > 1 || box.tag === 'body' || rectOf(box.el).height > TALLEST_WRAPPER) break;
    title = piece;
  }
  return title && !title.isOperable && !title.isTaken && !isSentence(title) && tidy(title.text).length <= LONGEST_CAPTION ? title : null;
}

/** Whether some words under a title are help that lacks its full stop: they are set smaller or paler than their box. */
function isFinePrint(piece, title, field) {
  if (!title || title === piece || !/\s.*\s/.test(tidy(piece.text)) || (isTitle(title) && !isCheck(field.control))) return false;
  const box = commonAncestor(title.node, field.node).style;
  const [own, above] = [piece.node.style, title.node.style];
  const isSmaller = parseFloat(own.fontSize) < Math.min(parseFloat(box.fontSize), parseFloat(above.fontSize));
  return isSmaller || (own.color !== box.color && own.color !== above.color);
}

/** Give each control that `wantsCaption` its `facts.text`, and in a table or a grid its `rowHeading`. */
function captionFields(walk, controls) {
  const unnamed = controls.filter(({ wantsCaption }) => wantsCaption);
  if (!unnamed.length) return;
  const fields = controls.filter(isFieldControl);
  for (const { node } of walk.hasCountedFields ? [] : fields) {
    for (let holder = node.parent; holder && holder.holdsField < 2; holder = holder.parent) holder.holdsField++;
  }
  walk.hasCountedFields = true;
  const tables = headingRows(walk);
  const firstCells = new Map(walk.cells.toReversed().filter((cell) => !cell.holdsField && cell.lastRun > cell.firstRun).map((cell) => [cell.row, cell]));
  const loose = unnamed.filter((control) => {
    const cell = nodeAbove(control.node, isCell);
    const heading = cell && columnHeading(walk, cell, tables.get(tableOf(cell)) ?? splitHeader(tables, tableOf(cell)));
    if (cell?.parent.parent.tag === 'thead' && isCheck(control)) control.cell = cell; // the next heading is another column's
    if (!heading) return true;
    control.facts.text = heading;
    control.rowHeading = firstCells.has(cell.row) && !isHeadingCell(cell) ? linesOf(walk.textOf(firstCells.get(cell.row)))[0] : '';
    control.cell = cell;
    return cell.lastRun > cell.firstRun && (isCheck(control) || cell.holdsField > 1);
  });
  captionByPlace(walk, fields, loose, false);
  const isUnnamed = ({ facts }) => !facts.text;
  for (const control of loose.filter(isUnnamed)) control.facts.text = drawnCaption(walk, control) ?? '';
  // A picture is more often an ornament than a caption, so it counts only where no words do.
  if (walk.hasPictures) captionByPlace(walk, fields, loose.filter(isUnnamed), true);
}

function captionByPlace(walk, fields, loose, withPictures) {
  if (!loose.length) return;
  const pieces = piecesAround(walk, fields, loose, withPictures);
  const wanted = new Set(loose);
  for (const piece of pieces) piece.fields = {};
  pieces.forEach((field, at) => {
    if (!wanted.has(field.control)) return;
    if (isPrefix(pieces[at - 1], field)) Object.assign(field, { prefix: pieces[at - 1], rect: enclosing(field.rect, pieces[at - 1].rect) });
    field.beside = neighboursOf(pieces, at);
    for (const [side, { piece }] of Object.entries(field.beside)) if (side !== 'inside') piece.fields[OPPOSITE[side]] = field;
  });
  for (const [at, field] of pieces.entries()) {
    if (!field.beside) continue;
    const { cell, facts } = field.control;
    let caption = captionOf(field) ?? field.prefix;
    if (caption && (caption === field.beside.above?.piece || caption === field.beside.left?.piece)) {
      const title = titleInWrapper(pieces, at);
      const isBeside = caption === field.beside.left?.piece;
      if (isSentence(caption)) caption = title ?? (isBeside ? caption : null);
      // Right above a field, fine print may as well be its label, under the title of a card.
      else if (isFinePrint(caption, title, field)) caption = isBeside ? title : { ...title, text: `${tidy(title.text)} (${tidy(caption.text)})` };
    } else if (!caption && isCheck(field.control)) {
      caption = titleInWrapper(pieces, at);
    }
    if (caption && (!cell || commonAncestor(caption.node, cell) === cell)) facts.text = tidy(caption.text);
  }
}
