// The table of children. Only the rows in view are made, so ten thousand stay quick.
const PAGE = 30, DECIMALS = {2: 3, 4: 3, 5: 1, 6: 2};
const byId = id => document.getElementById(id);
const rows = JSON.parse(byId("rows").textContent)
  .map((cells, index) => ({cells, index, text: cells.join(" ").toLowerCase()}));
let column = 4, direction = -1, shown = PAGE, drawings;

function render() {
  const wanted = byId("filter").value.toLowerCase();
  const key = row => row.cells[column] ?? -Infinity;
  const matching = rows.filter(row => row.text.includes(wanted))
    .sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
  byId("count").textContent = `${Math.min(shown, matching.length)} of ${matching.length} shown`;
  byId("more").hidden = shown >= matching.length;
  byId("children").tBodies[0].replaceChildren(...matching.slice(0, shown).map(row => {
    const line = document.createElement("tr");
    row.cells.forEach((cell, i) => {
      line.insertCell().textContent = i in DECIMALS ? cell?.toFixed(DECIMALS[i]) ?? "" : cell;
    });
    line.onclick = () => draw(row, line);
    return line;
  }));
}

async function draw(row, line) {
  if (!drawings) {
    const packed = Uint8Array.from(atob(byId("drawings").textContent), c => c.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    drawings = (await new Response(stream).text()).split("\n");
  }
  document.querySelector(".chosen")?.classList.remove("chosen");
  line.classList.add("chosen");
  byId("chosen").innerHTML = drawings[row.index];
  const caption = document.createElement("figcaption");
  caption.textContent = `To train this one, give --arch the search's folder followed by /${row.cells[1]}`;
  byId("chosen").append(caption);
}

document.querySelectorAll("#children th button").forEach((button, i) => button.onclick = () => {
  direction = i === column ? -direction : -1;
  column = i;
  render();
});
byId("filter").oninput = render;
byId("more").onclick = () => { shown *= 4; render(); };
render();
