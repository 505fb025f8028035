// Writes what is visible as plain HTML, one block to a line, so that markdown.py converts only the lines that changed.

const MAX_NESTING = 24;
const MAX_SPAN = 50;
const CONTAINERS = words('section article nav main aside header footer form figure dl dd ul ol');
const LEAVES = words('p h1 h2 h3 h4 h5 h6 li dt pre blockquote');
const INLINE = { __proto__: null, b: 'b', strong: 'b', i: 'i', em: 'i', code: 'code', kbd: 'code', samp: 'code', s: 's', strike: 's', del: 's', sub: 'sub', sup: 'sup' };
const TABLE_ROLES = words('table grid treegrid');
const CELL_ROLES = words('cell gridcell columnheader rowheader');
const ESCAPES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\n': '&#10;' };

const escapeText = (text) => (/[&<>\n]/.test(text) ? text.replace(/[&<>\n]/g, (character) => ESCAPES[character]) : text);
const escapeAttribute = (text) => text.replace(/[&<>"\n]/g, (character) => ESCAPES[character]);
const isWebAddress = (url) => /^(https?|mailto|tel):/.test(url);

function isDataTable({ el, tag, role }) {
  if (tag !== 'table') return TABLE_ROLES.has(role);
  if (role === 'presentation' || role === 'none') return false;
  return Boolean(find(el, ':scope > thead, :scope > * > tr > th')) || !find(el, 'table, h1, h2, h3, li');
}

/** Lay cells out on a grid. A cell that spans rows is repeated, so that each row can be read alone. */
function* gridRows(rows) {
  const above = [];
  for (const cells of rows) {
    const row = [];
    const carry = () => {
      while (above[row.length]?.rows > 0) {
        above[row.length].rows -= 1;
        row.push(above[row.length].html);
      }
    };
    for (const { tag, html, columns, rows } of cells) {
      for (let column = 0; column < columns; column++) {
        carry();
        above[row.length] = { html: `<${tag}>${column ? '' : html}</${tag}>`, rows: rows - 1 };
        row.push(above[row.length].html);
      }
    }
    for (carry(); above.some((cell, column) => column > row.length && cell.rows > 0); carry()) row.push('<td></td>');
    if (cells.length) yield row;
  }
}

/** `open` returns the function that closes what it opened. */
class Outline {
  /** @type {string[]} */
  parts = [];
  written = 0; // pieces of content so far: an element that adds none leaves no tags
  blocks = 0;
  nesting = 0;
  inLeaf = 0; // inside a leaf everything stays on one line
  inLine = 0; // inside a link or a cell, blocks become spaces
  inPre = 0;
  inStruck = 0;
  /** @type {{ tag: string, html: string, rows: number, columns: number }[][] | null} */
  table = null;
  /** @type {{ ordered: boolean, next: number } | null} */
  list = null;

  toString() {
    return this.parts.join('').replaceAll('</s><s>', '').replace(/ {2,}/g, ' ').replace(/ \n[ \n]*|\n[ \n]+/g, '\n').replaceAll('\0', ' ').trim().toWellFormed();
  }

  text(text, isBlank, keepsLines) {
    if (!isBlank) this.written++;
    if (!/[\s&<>\u200b]/.test(text)) this.parts.push(text);
    else if (this.inPre) this.parts.push(escapeText(text).replaceAll(' ', '\0'));
    else if (isBlank) this.parts.push(' ');
    else if (keepsLines) this.parts.push(escapeText(text).replaceAll('&#10;', '<br>').replace(/\s+/g, ' '));
    else this.parts.push(escapeText(text.replace(/[^\S ]/g, ' ')));
  }

  lineBreak() {
    this.parts.push(this.inPre ? '&#10;' : '<br>');
  }

  image(alt, source) {
    this.written++;
    this.parts.push(`<img alt="${escapeAttribute(alt)}" src="${isWebAddress(source) ? escapeAttribute(source) : ''}">`);
  }

  frame(number) {
    this.written++;
    this.parts.push(this.inLeaf ? ` <iframe ${number}> ` : `\n<iframe ${number}>\n`);
  }

  open(node) {
    const { el, tag, role, display } = node;
    if (tag === 'span' && node.isInline && !role) return null; // most of a page's nodes
    const isBlock = !display.startsWith('inline') && display !== 'contents' && !display.startsWith('ruby');
    if (isBlock) this.blocks++;
    if (this.inPre) return isBlock ? () => this.parts.at(-1)?.endsWith('&#10;') || this.lineBreak() : null;
    if (tag === 'html' || tag === 'body') return null;
    if (this.table && !this.inLine) {
      if (/^t(head|body|foot)$/.test(tag) || role === 'rowgroup') return null;
      if (tag === 'tr' || role === 'row') return void this.table.push([]);
      if ((tag === 'td' || tag === 'th' || CELL_ROLES.has(role)) && this.table.length) return this.openCell(node, this.table.at(-1));
    }
    if (this.nesting < MAX_NESTING) {
      const address = tag === 'a' && addressOf(el);
      if (address && isWebAddress(address)) return this.openLink(address, isBlock, display.startsWith('inline-'));
      if (INLINE[tag] && !isBlock) return this.openInline(INLINE[tag]);
    }
    if (display === 'inline' || display === 'contents') return null;
    if (this.inLine || (!isBlock && !LEAVES.has(tag) && tag !== 'table')) return this.surround(' ', ' ');
    if (isDataTable(node)) return this.openTable();
    if (this.nesting >= MAX_NESTING) return this.inLeaf ? this.surround('<br>', ' ') : this.surround('\n', '\n');
    if (role === 'heading' && !LEAVES.has(tag)) return this.openLeaf(`h${/^[1-6]$/.exec(attr(el, 'aria-level')) ?? 2}`);
    if (tag === 'li' && this.list?.ordered) return this.openLeaf(tag, ` value="${(this.list.next = el.value || this.list.next), this.list.next++}"`);
    return LEAVES.has(tag) ? this.openLeaf(tag) : this.openContainer(node);
  }

  surround(opening, closing, gap = ' ') {
    const { parts, written } = this;
    const start = parts.push(opening) - 1;
    return () => {
      if (this.written === written) parts.length = start;
      parts.push(this.written === written ? gap : closing);
    };
  }

  /** Raise some of the counters above until `close` has run. */
  inside(close, ...counters) {
    for (const counter of counters) this[counter]++;
    return () => {
      for (const counter of counters) this[counter]--;
      close();
    };
  }

  openInline(tag) {
    const { parts, blocks, written } = this;
    const start = parts.push('') - 1;
    const close = () => {
      // An unclosed <b> can wrap half of a page, and Markdown has no emphasis across blocks.
      if (this.blocks !== blocks || this.written === written) return;
      parts[start] = `<${tag}>`;
      parts.push(`</${tag}>`);
    };
    return this.inside(close, 'nesting', ...(tag === 's' ? ['inStruck'] : []));
  }

  openLink(href, isBlock, isBox = false) {
    const edge = isBlock ? (this.inLeaf ? ' ' : '\n') : isBox ? ' ' : '';
    const close = this.surround(`${edge}<a href="${escapeAttribute(href)}">`, `</a>${edge}`, edge);
    return this.inside(close, 'nesting', 'inLeaf', 'inLine');
  }

  openLeaf(tag, attributes = '') {
    const edge = this.inLeaf ? '' : '\n';
    const close = this.surround(`${edge}<${tag}${attributes}>`, `</${tag}>${edge}`, edge);
    const mode = tag === 'pre' ? ['inPre'] : /^h\d$/.test(tag) ? ['inLine'] : [];
    return this.inside(close, 'nesting', 'inLeaf', ...mode);
  }

  openContainer({ el, tag }) {
    const name = CONTAINERS.has(tag) ? tag : 'div';
    const edge = this.inLeaf ? '' : '\n';
    const close = this.surround(`${edge}<${name}>${edge}`, `${edge}</${name}>${edge}`, edge);
    if (tag !== 'ul' && tag !== 'ol') return this.inLeaf ? this.inside(close, 'nesting') : close;
    const outer = this.list;
    this.list = { ordered: tag === 'ol', next: el.start };
    return this.inside(() => ((this.list = outer), close()), 'nesting');
  }

  openTable() {
    const outer = this.table;
    const rows = (this.table = []);
    const edge = this.inLeaf ? '' : '\n';
    this.parts.push(edge);
    return () => {
      this.table = outer;
      const grid = [...gridRows(rows)];
      const width = grid.reduce((most, row) => Math.max(most, row.length), 0);
      const lines = grid.map((row) => `<tr>${row.join('')}${'<td></td>'.repeat(width - row.length)}</tr>`);
      if (lines.length) this.parts.push([edge, '<table>', ...lines, '</table>', edge].join(edge));
    };
  }

  openCell({ el, tag, role }, row) {
    const outer = this.parts;
    this.parts = [];
    const close = () => {
      const html = this.parts.join('').trim();
      this.parts = outer;
      const rows = el.rowSpan === 0 ? Infinity : (el.rowSpan ?? 1);
      row.push({ tag: tag === 'th' || role === 'columnheader' ? 'th' : 'td', html, rows, columns: Math.min(el.colSpan ?? 1, MAX_SPAN) });
    };
    return this.inside(close, 'inLeaf', 'inLine');
  }
}
