// The tabs of the table. table.js says what a view is. `open(protein, span)` shows a protein, or a span of it.

const text = (name, value, show) => ({ name, value, show });
const number = (name, value, show) => ({ name, value, show, class: "number" });
const wide = (name, value) => ({ name, value, class: "wide" });
const badges = (marks) => marks.map((mark) => html("span", { class: mark === "agreed" ? "mark calm" : "mark" }, mark));
const motifWords = (motif) => [motif.id, motif.label, motif.clan, motif.description];

function motifColumns(motifOf) {
  return [
    text("Motif", (row) => motifOf(row).label, (row) => [swatch(motifOf(row)), motifOf(row).label]),
    text("Id", (row) => motifOf(row).id, (row) => link(motifOf(row).id)),
    text("Clan", (row) => motifOf(row).clan || null, (row) => link(motifOf(row).clan)),
  ];
}

function callsView({ calls, numbers }, open) {
  return {
    name: "Calls",
    rows: () => calls.filter((call) => call.kept),
    columns: [
      text("Protein", (call) => call.protein.id),
      number("Start", (call) => call.start + 1),
      number("End", (call) => call.end),
      ...motifColumns((call) => call.motif),
      ...numbers.map(({ heading }, i) =>
        number(heading, (call) => call.values[i], (call) => (call.values[i] === null ? "" : call.cells[i])),
      ),
      text("Notes", (call) => call.marks.join(", ") || null, (call) => badges(call.marks)),
      wide("Description", (call) => call.motif.description),
    ],
    words: ({ protein, motif, marks }) => [protein.id, protein.description, ...motifWords(motif), ...marks],
    calls: (call) => [call],
    protein: (call) => call.protein,
    open: (call) => open(call.protein, call),
  };
}

function proteinsView({ proteins }, open) {
  const architecture = (protein) => protein.winners.map((call) => call.motif.label).join(" ") || null;
  const calls = (protein) => (protein.scanned ? protein.winners.length : null);
  return {
    name: "Proteins",
    rows: () => proteins,
    columns: [
      text("Protein", (protein) => protein.id),
      number("Length", (protein) => protein.length),
      number("Calls", calls, (protein) => calls(protein) ?? "unknown"),
      text("Architecture", architecture, thumbnail),
      wide("Description", (protein) => protein.description),
    ],
    words: (protein) => [protein.id, protein.description, ...protein.winners.flatMap((call) => motifWords(call.motif))],
    calls: (protein) => protein.calls.filter((call) => call.kept),
    protein: (protein) => protein,
    open,
  };
}

function motifsView({ motifs }, listCalls) {
  const commoner = (a, b) => b.winners.length - a.winners.length || b.proteins.size - a.proteins.size;
  return {
    name: "Motifs",
    rows: () => motifs.filter((motif) => motif.winners.length).sort(commoner),
    columns: [
      ...motifColumns((motif) => motif),
      number("Calls", (motif) => motif.winners.length),
      number("Proteins", (motif) => motif.proteins.size),
      wide("Description", (motif) => motif.description),
    ],
    words: motifWords,
    calls: (motif) => motif.winners,
    protein: () => null,
    open: listCalls,
  };
}

function comparisonView({ proteins, otherTool }, open) {
  const side = (name, key) => [
    text(name, (pair) => pair[key]?.motif.label, (pair) => pair[key] && [swatch(pair[key].motif), pair[key].motif.label]),
    number("Start", (pair) => pair[key] && pair[key].start + 1),
    number("End", (pair) => pair[key]?.end),
  ];
  const regions = (pair) => [pair.ours, pair.theirs].filter(Boolean);
  const motifs = (pair) => regions(pair).map((region) => region.motif);
  const span = (parts) => ({
    start: Math.min(...parts.map(({ start }) => start)),
    end: Math.max(...parts.map(({ end }) => end)),
  });
  return {
    name: "Comparison",
    rows: () => proteins.flatMap((protein) => protein.pairs).filter(({ ours }) => !ours || ours.kept),
    columns: [
      text("Protein", (pair) => pair.protein.id),
      text("Verdict", (pair) => pair.verdict),
      ...side("cavscan", "ours"),
      ...side(otherTool, "theirs"),
      wide("Description", (pair) => motifs(pair)[0].description),
    ],
    words: (pair) => [pair.protein.id, pair.protein.description, pair.verdict, ...motifs(pair).flatMap(motifWords)],
    calls: (pair) => pair.ours ?? [],
    protein: (pair) => pair.protein,
    open: (pair) => open(pair.protein, span(regions(pair))),
  };
}
