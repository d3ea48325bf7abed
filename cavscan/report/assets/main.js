// Joins the table and the viewer, and puts them in place of the static tables.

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

function callsView(proteins, open) {
  const evalue = ({ evalue }) => evalue && (evalue < 0.001 ? evalue.toExponential(1) : +evalue.toPrecision(2));
  return {
    name: "Calls",
    rows: proteins.flatMap((protein) => protein.calls),
    columns: [
      text("Protein", (call) => call.protein.id),
      number("Start", (call) => call.start + 1),
      number("End", (call) => call.end),
      ...motifColumns((call) => call.motif),
      number("Score", (call) => call.score, (call) => call.score.toFixed(1)),
      number("E-value", (call) => call.evalue, evalue),
      number("Probability", (call) => call.probability, (call) => call.probability?.toFixed(3)),
      text("Notes", (call) => call.marks.join(", ") || null, (call) => badges(call.marks)),
      wide("Description", (call) => call.motif.description),
    ],
    words: ({ protein, motif, marks }) => [protein.id, protein.description, ...motifWords(motif), ...marks],
    open: (call) => open(call.protein),
  };
}

function proteinsView(proteins, open) {
  const architecture = (protein) => protein.winners.map((call) => call.motif.label).join(" ") || null;
  return {
    name: "Proteins",
    rows: proteins,
    columns: [
      text("Protein", (protein) => protein.id),
      number("Length", (protein) => protein.length),
      number("Calls", (protein) => protein.winners.length),
      text("Architecture", architecture, thumbnail),
      wide("Description", (protein) => protein.description),
    ],
    words: (protein) => [protein.id, protein.description, ...protein.winners.flatMap((call) => motifWords(call.motif))],
    open,
  };
}

function motifsView(motifs, open) {
  return {
    name: "Motifs",
    rows: motifs.filter((motif) => motif.calls).sort((a, b) => b.calls - a.calls || b.proteins.size - a.proteins.size),
    columns: [
      ...motifColumns((motif) => motif),
      number("Calls", (motif) => motif.calls),
      number("Proteins", (motif) => motif.proteins.size),
      wide("Description", (motif) => motif.description),
    ],
    words: motifWords,
    open,
  };
}

function comparisonView(proteins, open) {
  const side = (name, key) => [
    text(name, (pair) => pair[key]?.motif.label, (pair) => pair[key] && [swatch(pair[key].motif), pair[key].motif.label]),
    number("Start", (pair) => pair[key] && pair[key].start + 1),
    number("End", (pair) => pair[key]?.end),
  ];
  const motifs = (pair) => [pair.ours, pair.theirs].filter(Boolean).map((region) => region.motif);
  return {
    name: "Comparison",
    rows: proteins.flatMap((protein) => protein.pairs),
    columns: [
      text("Protein", (pair) => pair.protein.id),
      text("Verdict", (pair) => pair.verdict),
      ...side("Ours", "ours"),
      ...side("Theirs", "theirs"),
      wide("Description", (pair) => motifs(pair)[0].description),
    ],
    words: (pair) => [pair.protein.id, pair.protein.description, pair.verdict, ...motifs(pair).flatMap(motifWords)],
    open: (pair) => open(pair.protein),
  };
}

async function start() {
  document.title = `cavscan: ${$("title").textContent}`; // a sanitiser would spill a title element onto the page
  const { motifs, proteins } = await readIndex();
  const compared = proteins.some((protein) => protein.pairs.length);
  const viewer = new Viewer(compared);
  const openProtein = async (protein) => {
    location.replace(`#protein=${encodeURIComponent(protein.id)}`);
    await viewer.open(protein);
    $("viewer").scrollIntoView({ block: "nearest" });
  };
  const openMotif = (motif) => {
    $("search").value = `"${motif.id}"`;
    table.choose(views[0]);
  };
  const views = [callsView(proteins, openProtein), proteinsView(proteins, openProtein), motifsView(motifs, openMotif)];
  if (compared) views.push(comparisonView(proteins, openProtein));
  const table = new Table(views);
  table.choose(views[0].rows.length ? views[0] : views[1]);
  $("static").remove();
  $("app").hidden = $("key").hidden = false;

  const linked = () => {
    const id = new URLSearchParams(location.hash.slice(1)).get("protein");
    return proteins.find((protein) => protein.id === id);
  };
  window.onhashchange = () => linked() && linked() !== viewer.wanted && viewer.open(linked());
  const first = linked() ?? proteins.find((protein) => protein.calls.length) ?? proteins[0];
  if (first) await viewer.open(first);
}

start();
