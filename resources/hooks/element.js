// How to find an element again from outside, as JSON. It is run in the page, on a handle of the program's.
(element) => {
  if (element?.nodeType !== 1) return '';
  const pathTo = (start) => {
    let path = '';
    for (let node = start; node; node = node.parentElement ?? node.parentNode.host) {
      const place = [...node.parentNode.children].indexOf(node) + 1;
      path = `${node.parentElement ? ' > ' : ' '}${CSS.escape(node.localName)}:nth-child(${place})${path}`;
    }
    return path.trim();
  };
  const list = element.localName === 'option' && element.closest('select');
  // In a multiple list, a click on an option adds it or takes it away.
  const chosen = () => [...list.options].filter((option) => option.selected !== (option === element)).map(({ label }) => label);
  const isInput = element.localName === 'input' && !/^(checkbox|radio|file|button|submit|reset|image)$/.test(element.type);
  return JSON.stringify({
    selector: pathTo(element),
    size: [element.clientWidth, element.clientHeight],
    is_file: element.type === 'file',
    option: list ? { list: pathTo(list), choice: list.multiple ? { values: chosen() } : { value: element.label } } : null,
    frame_url: window === window.top ? null : location.href,
    is_select: element.localName === 'select',
    takes_text: isInput || element.localName === 'textarea' || element.isContentEditable,
  });
}
