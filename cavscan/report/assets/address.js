// The page's address names what the viewer shows, as #protein=ID&residues=71-150. So links, Back and Forward work.

function addressOf(protein, { start, end } = { start: 0, end: protein.length }) {
  const part = end - start < protein.length ? `&residues=${start + 1}-${end}` : "";
  return `#protein=${encodeURIComponent(protein.id)}${part}`;
}

// The protein with this id. Failing that, those that match by one field of an id such as sp|P06239|LCK_HUMAN.
function proteinsNamed(proteins, name) {
  const exact = proteins.filter(({ id }) => id === name);
  return exact.length ? exact : proteins.filter(({ id }) => id.split("|").includes(name) || id === name.split("|")[1]);
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")); // an id has no blanks
  const [, first, last] = fields.get("residues")?.match(/^(\d+)-(\d+)$/) ?? [];
  return { name: fields.get("protein"), span: first && { start: first - 1, end: +last } };
}
