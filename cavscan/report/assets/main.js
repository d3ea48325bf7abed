// Joins the parts, and puts them in place of the static tables.

async function start() {
  document.title = `cavscan: ${$("title").textContent}`; // a sanitiser would spill a title element onto the page
  const index = await readIndex();
  const { proteins } = index;
  const viewer = new Viewer(index, (protein, span) => history.replaceState(null, "", addressOf(protein, span)));
  const downloads = new Downloads(index);
  new Filter(index, () => (table.refresh(), viewer.draw()));

  async function follow() {
    const { name, span } = readAddress();
    const usual = () => [proteins.find((protein) => protein.calls.length) ?? proteins[0]].filter(Boolean);
    const found = name ? proteinsNamed(proteins, name) : usual();
    const protein = found.length === 1 ? found[0] : null;
    const some = found.slice(0, 3).map(({ id }) => id).join(", ") + (found.length > 3 ? ", ..." : "");
    $("notice").textContent = found.length
      ? `${name} matches ${count(found.length)} proteins: ${some}`
      : `Protein ${name} was not found in this report.`;
    $("notice").hidden = !name || !!protein;
    table.reveal(name && protein ? protein : undefined, span);
    await viewer.open(protein, span);
    if (name) $(protein ? "viewer" : "notice").scrollIntoView({ block: "nearest" });
  }

  function open(protein, span) {
    const address = addressOf(protein, span);
    if (new URL(address, location).href !== location.href) history.pushState(null, "", address);
    follow();
  }

  function listCalls(motif) {
    $("search").value = `"${motif.id}"`;
    table.choose(views[0]);
  }

  const views = [callsView(index, open), proteinsView(index, open), motifsView(index, listCalls)];
  if (index.otherTool) views.push(comparisonView(index, open));
  const table = new Table(views, (calls) => downloads.offer(calls));
  table.choose(index.calls.length ? views[0] : views[1]);
  $("static").remove();
  $("app").hidden = $("key").hidden = false;
  history.scrollRestoration = "manual";
  on(window, { hashchange: follow });
  await follow();
}

start();
