"""Pages that are worked by pointing and dragging. Each tells what it got through `say`."""

PAD = """<h1>Pad</h1><canvas id=pad width=300 height=200
  style="position: absolute; left: 100px; top: 100px; border: 5px solid"></canvas><script>
let line = null;
const at = (event) => `${Math.round(event.offsetX)},${Math.round(event.offsetY)}`;
pad.onpointerdown = (event) => line = [at(event)];
pad.onpointermove = (event) => line?.push(at(event));
pad.onpointerup = (event) => {
  say(new Set(line).size > 1
    ? `drew ${line[0]} ${line.includes('60,150') ? 'round' : 'straight'} ${at(event)}`
    : `button ${event.button} at ${at(event)}${event.shiftKey ? ' with Shift' : ''}`);
  line = null;
};
pad.ondblclick = (event) => say(`twice at ${at(event)}`);
pad.oncontextmenu = (event) => event.preventDefault();
</script>"""

KANBAN = """<style>section { display: inline-block; width: 200px; height: 200px; vertical-align: top }</style>
<section id=todo><div id=card role=button draggable=true>Prune</div></section>
<section id=done role=button>Done</section><section role=button>Archive</section><script>
card.ondragstart = (event) => event.dataTransfer.setData('text', 'Prune');
done.ondragover = (event) => event.preventDefault();
done.ondrop = (event) => (done.append(card), say(`dropped ${event.dataTransfer.getData('text')}`));
</script>"""

TREES = """<select multiple aria-label=Trees
  onchange="say('chose ' + [...selectedOptions].map((o) => o.text))">
<option>Ash<option>Elm<option>Oak</select>"""
