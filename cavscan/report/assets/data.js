// Reads what payload.py packs, and builds elements. Users' text only ever becomes text nodes.

const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en-US");

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS($("drawing").namespaceURI, tag), attributes, children);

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

function unpack(id) {
  const bytes = Uint8Array.from(atob($(id).value), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function readIndex() {
  const { motifs, proteins } = await unpack("index").json();
  const byId = new Map(motifs.map((motif) => [motif.id, Object.assign(motif, { calls: 0, proteins: new Set() })]));
  for (const protein of proteins) {
    const { calls, theirs } = protein;
    for (const region of [...calls, ...theirs]) Object.assign(region, { protein, motif: byId.get(region.motif) });
    protein.tracks = protein.tracks.map((id) => byId.get(id));
    protein.pairs = protein.pairs.map(([verdict, i, j]) => ({ protein, verdict, ours: calls[i], theirs: theirs[j] }));
    for (const { ours, verdict } of protein.pairs) if (ours && !ours.marks.includes(verdict)) ours.marks.unshift(verdict);
    protein.winners = protein.calls.filter((call) => call.look !== "lost");
    for (const { motif } of protein.winners) {
      motif.calls++;
      motif.proteins.add(protein);
    }
  }
  return { motifs, proteins };
}

async function readResidues(protein) {
  const block = await unpack(`block-${protein.block}`).arrayBuffer();
  const row = (i) => new Int8Array(block, protein.offset + i * protein.length, protein.length);
  return {
    sequence: new TextDecoder().decode(row(0)),
    decimals: Math.max(0, Math.ceil(-Math.log10(protein.step))),
    tracks: protein.tracks.map((motif, i) => ({
      motif,
      values: Float32Array.from(row(i + 1), (level) => level * protein.step),
    })),
  };
}
