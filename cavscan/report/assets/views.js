// The tabs of the table. table.js says what a view is. Only a scan's index has no `along`.

const text = (name, value, show) => ({ name, value, show });
const number = (name, value, show) => ({ name, value, show, class: "number" });
const wide = (name, value) => ({ name, value, class: "wide" });
const badges = (marks) => marks.map((mark) => html("span", { class: /^(agreed|found)$/.test(mark) ? "mark calm" : "mark" }, mark));
const motifWords = (motif) => [motif.id, motif.label, motif.clan, motif.description];
const named = (name, of) => text(name, (row) => of(row)?.label, (row) => of(row) && [swatch(of(row)), of(row).label]);
const NOTHING_OPEN = { protein: "", residues: "", of: "" };
const opening = ({ id, length }, span) => ({ protein: id, residues: span && span.end - span.start < length && residuesOf(span) });
const noCall = ({ hidden, scanned }, call) =>
  hidden ? `${counted(hidden, call)} hidden by the limits` : scanned === false ? "no call, or not scanned" : `no ${call}`;

const motifColumns = (motifOf) => [
  named("Motif", motifOf),
  text("Id", (row) => motifOf(row).id, (row) => link(motifOf(row).id)),
  text("Clan", (row) => motifOf(row).clan || null, (row) => link(motifOf(row).clan)),
];

function callsView({ calls, motifs, numbers, words, along }) {
  const length = (call) => call.protein.length;
  const onMotif = ({ motif, look, columns: [start, end] }) => picture(motif.length, [{ motif, look, start, end }], 130);
  const onProtein = (call) => picture(length(call), call.protein.calls.filter(({ motif }) => motif === call.motif), 130, call);
  const drawn = along === "protein" ? [(call) => call.start / length(call), onProtein] : [(call) => call.columns[0], onMotif];
  return {
    name: words.calls,
    rows: () => calls.filter((call) => call.offered),
    kept: (call) => call.kept,
    columns: [
      ...(along && motifs.length > 1 ? [named(capital(words.motif), (call) => call.motif)] : []),
      text("Protein", (call) => call.protein.id),
      number("Start", (call) => call.start + 1),
      number("End", (call) => call.end),
      ...(along ? [number("Length", length), number(`Along the ${along}`, ...drawn)] : motifColumns((call) => call.motif)),
      ...numbers.map(({ heading }, i) => {
        const value = (call) => (isNaN(call.values[i]) ? null : call.values[i]);
        return number(heading, value, (call) => (value(call) === null ? "" : call.cells[i]));
      }),
      text("Notes", (call) => call.marks.join(", ") || null, (call) => badges(call.marks)),
      wide("Description", (call) => (along ? call.protein : call.motif).description),
    ],
    things: ({ protein, motif }) => [protein, motif],
    words: ({ protein, motif, marks }) => [protein.id, protein.description, ...(along ? [motif.id] : motifWords(motif)), ...marks],
    saved: (call) => call,
    address: (call) => ({ ...opening(call.protein, call), of: along && motifs.length > 1 && call.motif.id }),
  };
}

function proteinsView({ proteins, words, along }) {
  const calls = (protein) => (protein.scanned === false ? null : protein.winners.length);
  const architecture = (protein) => protein.winners.map((call) => call.motif.label).join(" ") || null;
  const drawn = (protein) => (protein.winners.length ? picture(protein.length, protein.winners) : noCall(protein, words.call));
  return {
    name: "proteins",
    rows: () => (along ? proteins.filter(({ winners, hidden }) => winners.length + hidden) : proteins),
    kept: (protein) => !along || protein.winners.length,
    columns: [
      text("Protein", (protein) => protein.id),
      number("Length", (protein) => protein.length),
      number(capital(words.calls), calls, (protein) => calls(protein) ?? "unknown"),
      text("Architecture", architecture, drawn),
      wide("Description", (protein) => protein.description),
    ],
    things: (protein) => [protein, ...protein.winners.map((call) => call.motif)],
    words: (protein) => [protein.id, protein.description, ...protein.winners.flatMap((call) => motifWords(call.motif))],
    saved: (protein) => protein.calls.filter((call) => call.kept),
    address: (protein) => (along ? { tab: words.calls, sort: "", search: protein.id } : opening(protein)),
  };
}

function motifsView({ motifs, words, along }) {
  const proteins = (motif) => [...new Set(motif.winners.map((call) => call.protein))];
  const itself = (motif) => motif;
  const commoner = (a, b) => b.winners.length - a.winners.length || proteins(b).length - proteins(a).length;
  const facts = Object.keys(motifs[0]?.facts ?? {}).map((name) => {
    const fact = (motif) => motif.facts[name];
    const numeric = motifs.every((motif) => !fact(motif) || !isNaN(toNumber(fact(motif))));
    return numeric ? number(name, (motif) => (fact(motif) ? toNumber(fact(motif)) : null), fact) : text(name, fact);
  });
  return {
    name: words.motifs,
    rows: () => (along ? motifs : motifs.filter(({ winners, hidden }) => winners.length + hidden).sort(commoner)),
    kept: (motif) => along || motif.winners.length,
    columns: [
      ...(along ? [named(capital(words.motif), itself), number("Length", (motif) => motif.length)] : motifColumns(itself)),
      number(capital(words.calls), (motif) => motif.winners.length, (motif) => motif.winners.length || noCall(motif, words.call)),
      number("Proteins", (motif) => proteins(motif).length),
      ...facts,
      wide("Description", (motif) => motif.description),
    ],
    things: (motif) => [motif, ...proteins(motif)],
    words: (motif) => [...motifWords(motif), ...Object.values(motif.facts ?? {})],
    saved: (motif) => motif.winners,
    address: ({ id }) => ({ tab: words.calls, sort: "", search: !along && id, ...(along && { [words.motif]: id, ...NOTHING_OPEN }) }),
  };
}

// When the limits hide all of a region's `rivals`, which are the calls paired with it, it is listed as theirs alone.
function comparisonView({ pairs, otherTool, pairDownloads }) {
  const side = (name, key) => [
    named(name, (pair) => pair[key]?.motif),
    { ...number("Start", (pair) => pair[key] && pair[key].start + 1), key: `${key}-start` },
    { ...number("End", (pair) => pair[key]?.end), key: `${key}-end` },
  ];
  const regions = (pair) => [pair.ours, pair.theirs].filter(Boolean);
  const motifs = (pair) => regions(pair).map((region) => region.motif);
  const span = (parts) => ({ start: Math.min(...parts.map(({ start }) => start)), end: Math.max(...parts.map(({ end }) => end)) });
  const verdict = (pair) => [pair.verdict, ...badges(pair.rivals.length ? ["the limits hide our call"] : [])];
  return {
    name: "comparison",
    noun: "row",
    downloads: pairDownloads,
    rows: () => pairs.filter(({ ours, theirs, rivals }) => (ours && theirs ? ours.kept : !rivals.some((call) => call.kept))),
    kept: ({ ours }) => !ours || ours.kept,
    columns: [
      text("Protein", (pair) => pair.protein.id),
      text("Verdict", (pair) => pair.verdict, verdict),
      ...side("cavscan", "ours"),
      ...side(otherTool, "theirs"),
      wide("Description", (pair) => motifs(pair)[0].description),
    ],
    things: (pair) => [pair.protein, ...motifs(pair)],
    words: (pair) => [pair.protein.id, pair.protein.description, pair.verdict, ...motifs(pair).flatMap(motifWords)],
    saved: (pair) => pair,
    address: (pair) => opening(pair.protein, span(regions(pair))),
  };
}
