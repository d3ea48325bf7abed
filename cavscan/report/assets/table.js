// The table of calls, proteins, motifs or compared pairs. Only one page of rows is ever in the document.

const [PAGE, PRINTED] = [100, 1000]; // rows
const collator = new Intl.Collator("en", { numeric: true });
const some = (names) => names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${count(names.length - 5)} more` : "");

class Table {
  // A view has a name, columns and rows(), and tells of a row whether it is kept(), the things() that an id finds it by,
  // its words(), the items that are saved() and the address() that opens it. `downloads` and `noun` are for those items.
  // A column has a name, value(row) to sort by, and perhaps show(row), a class, and a key for the address.
  constructor(index, views) {
    Object.assign(this, { index, views });
    for (const view of views) {
      view.tab = on(html("button", { type: "button" }, capital(view.name)), { click: () => go({ tab: view.name, sort: "" }) });
      $("tabs").append(view.tab);
    }
    on($("previous"), { click: () => (this.show(this.first - PAGE), go({})) });
    on($("next"), { click: () => (this.show(this.first + PAGE), go({})) });
    on(window, { beforeprint: () => this.draw(0, PRINTED), afterprint: () => this.show(this.first), resize: this.fit });
  }

  choose(view, sort = "") {
    Object.assign(this, { view, sort, rows: view.rows(), words: [] });
    for (const { tab } of this.views) tab.setAttribute("aria-pressed", tab === view.tab);
    const sorted = view.columns.find(({ name, key = name }) => key === sort.replace(/^-/, ""));
    if (!sorted) return;
    const compare = sorted.class === "number" ? (a, b) => a - b : collator.compare;
    this.rows = this.rows
      .map((row) => [sorted.value(row), row])
      .sort(([a], [b]) => (a == null) - (b == null) || (sort[0] === "-" ? -1 : 1) * compare(a, b))
      .map(([, row]) => row);
  }

  // Lists the rows that are found, and says why others are not.
  search(text, faults) {
    const { view, rows, index } = this;
    const holds = (i, word) => (this.words[i] ??= `\n${view.words(rows[i]).join("\n").toLowerCase()}\n`).includes(word);
    const describes = (word) => (each) => `${each.id} ${each.label ?? ""} ${each.description}`.toLowerCase().includes(word);
    const occurs = (word) => rows.some((_, i) => holds(i, word)) || [...index.proteins, ...index.motifs].some(describes(word));
    const { lists, words, missing } = parseSearch(text, index, occurs);
    const listed = (row) => lists.every((list) => view.things(row).some((thing) => list.has(thing)));
    const matched = rows.filter((row, i) => listed(row) && words.every((word) => holds(i, word)));
    this.found = matched.filter(view.kept ?? (() => true));
    const idle = lists.flatMap((list) => [...list]).filter(({ calls }) => calls.every(({ look }) => look === "lost"));
    const note = (what, names) => (names.length ? [`${what}: ${some(names)}.`] : []);
    $("why").textContent = [
      ...faults,
      ...note("Not in this report", missing),
      ...note(`In this report, with no ${index.words.call}`, idle.filter(({ scanned }) => scanned !== false).map(({ id }) => id)),
      ...note("Without a call, or not scanned", idle.filter(({ scanned }) => scanned === false).map(({ id }) => id)),
      matched.length > this.found.length ? `The limits hide ${counted(matched.length - this.found.length, "row")}.` : "",
    ].join(" ").trim();
    offerDownloads(view, this.found.flatMap(view.saved), index.words);
    this.show(0);
  }

  show(first) {
    this.draw((this.first = first), PAGE);
    $("rows").parentNode.scrollTop = 0;
    $("previous").disabled = first === 0;
    $("next").disabled = first + PAGE >= this.found.length;
  }

  draw(first, most) {
    const rows = (this.shown = this.found.slice(first, first + most));
    $("rows").replaceChildren(
      html("thead", {}, html("tr", {}, ...this.view.columns.map((column) => this.heading(column)))),
      html("tbody", {}, ...rows.map((row) => this.line(row))),
    );
    this.stopAt($("rows").tBodies[0].rows[0]);
    this.fit();
    const range = `${count(first + 1)} to ${count(first + rows.length)} of ${count(this.found.length)}`;
    $("count").textContent = rows.length ? range : "Nothing found";
  }

  // Long ids are broken only where the table would not fit otherwise.
  fit() {
    $("rows").classList.remove("tight");
    $("rows").classList.toggle("tight", $("rows").offsetWidth > $("rows").parentNode.clientWidth);
  }

  // Tab stops at one row and its links, and the arrow keys move between rows.
  stopAt(line) {
    for (const node of $("rows").querySelectorAll("tbody :is(tr, a)")) node.tabIndex = line.contains(node) ? 0 : -1;
  }

  // Marks a row of this protein and turns to it: one that `fits`, else the one last clicked, else its first.
  reveal(protein, fits) {
    const rows = this.found.filter((row) => (row.protein ?? row) === protein);
    const candidates = rows.some(fits) ? rows.filter(fits) : rows;
    this.chosen = candidates.includes(this.chosen) ? this.chosen : candidates[0];
    $("rows").querySelector(".chosen")?.classList.remove("chosen");
    if (!this.chosen) return;
    const place = this.found.indexOf(this.chosen);
    if (place < this.first || place >= this.first + PAGE) this.show(place - (place % PAGE));
    const line = $("rows").tBodies[0].rows[place - this.first];
    line.classList.add("chosen");
    // A protein's other rows come into view with its first.
    const last = $("rows").tBodies[0].rows[this.found.indexOf(rows.at(-1)) - this.first];
    if (!rows.some(fits)) last?.scrollIntoView({ block: "nearest" });
    line.scrollIntoView({ block: "nearest" });
  }

  heading({ name, key = name, class: kind = "" }) {
    const click = () => (go({ sort: this.sort === key ? `-${key}` : key }), $("rows").querySelector("[aria-sort] button").focus());
    const order = { [key]: "ascending", [`-${key}`]: "descending" }[this.sort];
    return html("th", { class: kind, ...(order && { "aria-sort": order }) }, on(html("button", {}, name), { click }));
  }

  line(row) {
    const cells = this.view.columns.map(({ name, value, show, class: kind = "" }) =>
      html("td", { class: kind, "data-name": name }, ...[show?.(row) ?? value(row) ?? ""].flat()),
    );
    const line = html("tr", { class: `${row.look ?? ""} ${row === this.chosen ? "chosen" : ""}` }, ...cells);
    const open = () => go(this.view.address((this.chosen = row)));
    const selecting = () => !getSelection().isCollapsed && line.contains(getSelection().focusNode);
    const step = (other) => () => line[other]?.focus();
    return on(line, {
      click: ({ target }) => target.closest("a") || selecting() || open(),
      focus: () => this.stopAt(line),
      keydown: keys({ Enter: open, ArrowDown: step("nextSibling"), ArrowUp: step("previousSibling") }),
    });
  }
}
