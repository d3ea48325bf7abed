// Decides which calls the whole page shows. It sets `kept` on each call, `winners` on each protein, and `winners`
// and `proteins` on each motif.

class Filter {
  constructor(index, changed) {
    this.index = index;
    this.limits = index.numbers.map(({ heading, better, example }) => {
      const input = html("input", { placeholder: `e.g. ${example}`, autocomplete: "off" });
      $("limits").append(html("label", {}, `${heading} ${better === "higher" ? "\u2265" : "\u2264"} `, input));
      return input;
    });
    $("losers").parentNode.hidden = !index.calls.some((call) => call.look === "lost");
    this.apply();
    on($("filter"), { input: () => (this.apply(), changed()) });
  }

  apply() {
    const { numbers, proteins, motifs } = this.index;
    const tests = this.limits.flatMap((input, i) => {
      const typed = input.value.trim().replace(",", ".");
      const limit = Number(typed);
      input.setAttribute("aria-invalid", isNaN(limit));
      if (!typed || isNaN(limit)) return [];
      const passes = numbers[i].better === "higher" ? (value) => value >= limit : (value) => value <= limit;
      return ({ values }) => values[i] !== null && passes(values[i]);
    });
    if (!$("losers").checked) tests.push((call) => call.look !== "lost");
    for (const motif of motifs) Object.assign(motif, { winners: [], proteins: new Set() });
    for (const protein of proteins) {
      for (const call of protein.calls) call.kept = tests.every((test) => test(call));
      protein.winners = protein.calls.filter((call) => call.kept && call.look !== "lost");
      for (const call of protein.winners) {
        call.motif.winners.push(call);
        call.motif.proteins.add(protein);
      }
    }
  }
}
