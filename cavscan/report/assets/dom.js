// Builds elements. Users' text only ever becomes text nodes.

const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const capital = (word) => word[0].toUpperCase() + word.slice(1);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Not `onkeydown = ...` and its like, where a handler that returns false cancels what the browser would do.
function on(node, listeners) {
  for (const [type, listener] of Object.entries(listeners)) node.addEventListener(type, listener);
  return node;
}

const keys = (actions) => (event) =>
  event.target === event.currentTarget && !event.altKey && actions[event.key] && (event.preventDefault(), actions[event.key]());

// InterPro's pages for the ids that it knows. Only what fits a pattern ever becomes part of an address.
const ENTRIES = { "entry/pfam": /^(PF\d{5})$/, "set/pfam": /^(CL\d{4})$/, "entry/InterPro": /^(IPR\d{6})$/ };
const PROTEINS = { "protein/UniProt": /^(?:sp\||tr\|)?([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:\||$)/ };

function link(id, pages = ENTRIES) {
  const page = Object.keys(pages).find((page) => pages[page].test(id));
  const href = page && `https://www.ebi.ac.uk/interpro/${page}/${id.match(pages[page])[1]}/`;
  return href ? html("a", { href, target: "_blank", rel: "noreferrer" }, id) : id;
}

function swatch(motif) {
  const node = html("span", { class: "swatch" });
  node.style.background = motif.colour;
  return node;
}

function regionShape(region, left, right, top, height) {
  const { colour } = region.motif;
  const tooth = (end) => (region.lacks?.includes(end) ? Math.min(height / 4, (right - left) / 4) : 0);
  const side = (x, depth) => [0, 1, 2, 3, 4].map((i) => `${x + depth * (i % 2)},${top + (height * i) / 4}`);
  const points = [...side(left, tooth("N")), ...side(Math.max(right, left + 1), -tooth("C")).reverse()].join(" ");
  const paint = {
    solid: { fill: colour, stroke: "white", "stroke-width": right - left > 2 ? 0.5 : 0 },
    pale: { fill: `color-mix(in srgb, ${colour} 25%, white)`, stroke: colour },
    lost: { fill: "white", stroke: colour, "stroke-dasharray": "4 3" },
  };
  return svg("polygon", { class: "region", points, ...paint[region.look] });
}

// Regions along a sequence. If `own` is given, the others are faint.
function picture(length, regions, width = 220, own = null) {
  const x = (position) => (position / length) * width;
  const shape = (each) => fill(regionShape(each, x(each.start), x(each.end), 1, 14), { opacity: own && own !== each ? 0.35 : 1 }, []);
  return svg("svg", { width, height: 16 }, svg("rect", { y: 7, width, height: 2, fill: "#c3c9d0" }), ...regions.map(shape));
}
