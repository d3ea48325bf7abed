// Joins the parts, and puts them in place of the static tables. `Viewer` is viewer.js for a scan, or else alignments.js.

async function start() {
  document.title = `cavscan: ${$("title").textContent}`; // a sanitiser would spill a title element onto the page
  const index = await readIndex();
  const { words, downloads, along } = index;
  const views = [callsView, proteinsView, motifsView, ...(index.otherTool ? [comparisonView] : [])].map((view) => ({
    downloads,
    noun: words.call,
    ...view(index),
  }));
  const table = new Table(index, views);
  const viewer = new Viewer(index, table);
  const [last, changed] = [{}, (part, value) => last[part] !== (last[part] = JSON.stringify(value))];
  let faults;

  async function follow() {
    const { protein: name, residues, of, search = "", ...state } = readAddress();
    const motif = of ?? state[words.motif];
    const overview = along ? !name && !motif && index.motifs.length !== 1 && views[2] : !index.calls.length && views[1];
    const view = views.find(({ name }) => name === state.tab) || overview || views[0];
    if (view === views[2]) delete state[words.motif]; // that tab is for choosing one
    const filtered = changed("filter", [state, view.name]);
    if (filtered) faults = applyFilter(index, state);
    if (filtered) table.choose(view, state.sort);
    if ($("search").value !== search) $("search").value = search;
    if (changed("search", search) || filtered) table.search(search, faults);

    const found = name ? index.findProtein(name) : [];
    const protein = found.length === 1 ? found[0] : null;
    const [, first, end] = residues?.match(/^(\d+)-(\d+)$/) ?? [];
    const span = first && { start: first - 1, end: +end };
    const fits = (row) => row.start === span?.start && row.end === span?.end && (!of || row.motif?.id === of);
    const absent = (kind, id) => `${capital(kind)} ${id} was not found in this report.`;
    const several = found.length > 1 && `${name} matches ${count(found.length)} proteins: ${some(found.map(({ id }) => id))}`;
    const noMotif = motif && !index.motifs.some(({ id }) => id === motif) && absent(words.motif, motif);
    $("notice").textContent = noMotif || several || (name && !protein ? absent("protein", name) : "");
    const moved = changed("open", [name, residues, of]);
    if (moved) table.reveal(protein, fits);
    await viewer.open(!$("notice").textContent, protein, span, motif);
    if (moved && name) $(protein ? viewer.opened : "notice")?.scrollIntoView({ block: "nearest" });
  }

  buildFilter(index);
  $("static").remove();
  $("app").hidden = false;
  history.scrollRestoration = "manual";
  on(window, { hashchange: follow });
  await follow();
}

start();
