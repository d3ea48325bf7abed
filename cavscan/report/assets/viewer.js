// One protein: its architecture over its tracks. Positions are 0-based and half-open until they are shown.

const [MARGIN, LANE, TRACK] = [16, 28, 58]; // pixels

const shortened = (text, letters) => (text.length > letters ? `${text.slice(0, letters - 1)}\u2026` : text);

class Viewer {
  opened = "viewer";

  constructor({ otherTool, proteins }) {
    Object.assign(this, { otherTool, usual: proteins.find((protein) => protein.calls.length) ?? proteins[0] });
    const [left, right] = [-1, 1].map((side) => () => this.pan(side * Math.ceil((this.end - this.start) / 2)));
    on($("drawing"), {
      pointerdown: (event) => this.press(event),
      pointermove: (event) => this.point(event),
      pointerup: (event) => this.release(event),
      pointerleave: () => this.leave(),
      keydown: keys({ ArrowLeft: left, ArrowRight: right }),
    });
    on($("left"), { click: left });
    on($("right"), { click: right });
    on($("whole"), { click: () => go(opening(this.protein)) });
    new ResizeObserver(() => this.width !== $("stage").clientWidth && this.draw()).observe($("stage"));
  }

  // Unless the address is `known`, the viewer closes. Without a span that lies in the protein, it shows the whole.
  async open(known, named, span) {
    const [protein, request] = [known && (named ?? this.usual), (this.request = {})];
    const residues = protein && protein !== this.protein && (await readResidues(protein));
    if (this.request !== request) return; // a later click has overtaken this one
    Object.assign(this, { protein, ...residues });
    $("viewer").hidden = !protein;
    if (!protein) return;
    $("protein").replaceChildren(link(protein.id, PROTEINS));
    const lacking = (protein.hidden || !protein.winners.length) && noCall(protein, "call");
    const facts = [`${count(protein.length)} residues`, protein.description, lacking];
    $("description").textContent = facts.filter(Boolean).join(" \u00b7 ");
    const inside = span && 0 <= span.start && span.start < span.end && span.end <= protein.length;
    const { start, end } = Object.assign(this, inside ? span : { start: 0, end: protein.length });
    $("whole").disabled = end - start === protein.length;
    [$("left").disabled, $("right").disabled] = [start === 0, end === protein.length];
    $("span").textContent = end ? `Sequence of ${start + 1}-${end}` : "No sequence";
    $("residues").textContent = this.sequence.slice(start, end);
    this.leave();
    this.draw();
  }

  pan(residues) {
    const by = Math.max(-this.start, Math.min(this.protein.length - this.end, residues));
    go(opening(this.protein, { start: this.start + by, end: this.end + by }), "replaceState");
  }

  x(position) {
    return this.gutter + (position - this.start) * this.scale;
  }

  positionOf({ clientX }) {
    const position = this.start + (clientX - $("drawing").getBoundingClientRect().left - this.gutter) / this.scale;
    return Math.max(this.start, Math.min(this.end - 1, Math.floor(position)));
  }

  draw() {
    if (!this.protein) return;
    // A track goes with its motif's calls. One that was asked for without a call always stays.
    const calls = (motif) => this.protein.calls.filter((call) => call.motif === motif);
    this.calls = this.protein.calls.filter((call) => call.kept);
    this.drawn = this.tracks.filter(({ motif }) => !calls(motif).length || calls(motif).some((call) => call.kept));
    this.width = $("stage").clientWidth;
    this.gutter = this.width < 560 ? 96 : 150;
    this.scale = (this.width - this.gutter - MARGIN) / Math.max(1, this.end - this.start);
    this.top = 0;
    $("drawing").replaceChildren();
    this.drawOverview();
    this.drawRuler();
    this.drawRegions(this.otherTool ? "cavscan" : "Calls", this.calls);
    if (this.otherTool) this.drawRegions(this.otherTool, this.protein.theirs);
    let [low, high] = [0, 0];
    for (const { values } of this.drawn) {
      for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    for (const track of this.drawn) this.drawTrack(track, low, high > low ? high : 1);
    fill($("drawing"), { viewBox: `0 0 ${this.width} ${this.top + 4}` }, []);
  }

  add(tag, attributes, ...children) {
    return $("drawing").appendChild(svg(tag, attributes, ...children));
  }

  band(start, end, y, height, paint) {
    const [left, right] = [this.x(Math.max(start, this.start)), this.x(Math.min(end, this.end))];
    if (left < right) this.add("rect", { x: left, y, width: right - left, height, ...paint });
  }

  // Where the residues in view lie in the whole protein.
  drawOverview() {
    const { start, end, protein } = this;
    $("overview").replaceChildren();
    if (end - start === protein.length) return;
    const whole = picture(protein.length, protein.winners);
    const x = (position) => (position / protein.length) * whole.getAttribute("width");
    whole.append(svg("rect", { class: "frame", x: x(start), y: -2, width: Math.max(1, x(end - start)), height: 20 }));
    $("overview").append(whole);
  }

  drawRuler() {
    const power = 10 ** Math.max(0, Math.floor(Math.log10(70 / this.scale)));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * this.scale >= 70);
    for (let residue = Math.ceil((this.start + 1) / step) * step; residue <= this.end; residue += step) {
      const x = this.x(residue - 0.5);
      this.add("text", { class: "tick", x, y: 10, "text-anchor": "middle" }, residue);
      this.add("rect", { x: x - 0.5, y: 14, width: 1, height: 4, fill: "#98a1ab" });
    }
    this.band(this.start, this.end, 18, 1, { fill: "#98a1ab" });
    this.top = 24;
    if (this.scale < 7.5) return;
    for (let i = this.start; i < this.end; i++) {
      this.add("text", { class: "letter", x: this.x(i + 0.5), y: 34, "text-anchor": "middle" }, this.sequence[i]);
    }
    this.top = 40;
  }

  drawRegions(name, regions) {
    this.add("text", { x: 0, y: this.top + 17, "font-weight": 600 }, shortened(name, Math.floor(this.gutter / 8)));
    this.band(this.start, this.end, this.top + 11, 4, { fill: "#c3c9d0" });
    const visible = regions.filter(({ start, end }) => start < this.end && end > this.start);
    const lanes = [...new Set(visible.map(({ lane }) => lane))].sort((a, b) => a - b); // without the empty ones
    for (const region of visible) {
      const [left, right] = [this.x(Math.max(region.start, this.start)), this.x(Math.min(region.end, this.end))];
      const top = this.top + lanes.indexOf(region.lane) * LANE + 2;
      const inView = (end) => (end === "N" ? region.start >= this.start : region.end <= this.end);
      const shape = regionShape({ ...region, lacks: [...region.lacks].filter(inView) }, left, right, top, LANE - 6);
      $("drawing").append(Object.assign(shape, { region }));
      const letters = Math.floor((right - left - 4) / 7.5);
      if (letters < Math.min(4, region.motif.label.length)) {
        this.nameBeside(region, visible, top);
        continue;
      }
      const place = { x: (left + right) / 2, y: top + 15, "text-anchor": "middle" };
      this.add("text", { ...place, fill: region.look === "solid" ? "white" : "#1c2530" }, shortened(region.motif.label, letters));
    }
    this.top += LANE * Math.max(1, lanes.length) + 4;
  }

  // A box that is too narrow for its name gets it on a side where its lane has room. Each gap serves two boxes.
  nameBeside(region, visible, top) {
    const label = shortened(region.motif.label, 16);
    const others = visible.filter((other) => other !== region && other.lane === region.lane);
    const before = others.reduce((gap, { end }) => (end > region.start ? gap : Math.min(gap, (region.start - end) / 2)), region.start - this.start);
    const after = others.reduce((gap, { start }) => (start < region.end ? gap : Math.min(gap, (start - region.end) / 2)), this.end - region.end);
    if (Math.max(before, after) * this.scale < label.length * 7.5 + 6) return;
    const side = after >= before ? { x: this.x(region.end) + 3 } : { x: this.x(region.start) - 3, "text-anchor": "end" };
    this.add("text", { ...side, class: "beside", y: top + 15, fill: region.motif.colour }, label);
  }

  drawTrack({ motif, values }, low, high) {
    const [top, height] = [this.top + 6, TRACK - 10];
    const y = (value) => top + (height * (high - value)) / (high - low);
    for (const call of this.calls.filter((call) => call.motif === motif)) {
      this.band(call.start, call.end, top, height, { fill: motif.colour, opacity: 0.1 });
    }
    // Where residues share a pixel, it shows their extreme, so that a short motif in a long protein stays visible.
    const bin = Math.max(1, Math.floor(1 / this.scale));
    for (const [extreme, opacity] of [[Math.max, 0.9], [Math.min, 0.3]]) {
      let d = `M${this.gutter} ${y(0)}`;
      for (let i = this.start; i < this.end; i += bin) {
        const next = Math.min(i + bin, this.end);
        d += `V${y(extreme(0, ...values.subarray(i, next))).toFixed(1)}H${this.x(next).toFixed(1)}`;
      }
      this.add("path", { class: "track", d: `${d}V${y(0)}Z`, fill: motif.colour, opacity });
    }
    this.band(this.start, this.end, y(0), 0.5, { fill: "#59626c" });
    const letters = Math.floor((this.gutter - 20) / 9);
    this.add("text", { x: 0, y: top + 20, fill: motif.colour, "font-weight": 600 }, shortened(motif.label, letters));
    if (motif.label !== motif.id) this.add("text", { class: "tick", x: 0, y: top + 34 }, shortened(motif.id, letters + 3));
    const tick = { class: "tick", x: this.gutter - 5, "text-anchor": "end" };
    this.add("text", { ...tick, y: y(0) + 3 }, 0);
    if (y(0) > top + 16) this.add("text", { ...tick, y: top + 7 }, high.toFixed(this.decimals));
    this.top += TRACK;
  }

  point(event) {
    if (!this.end) return;
    const position = this.positionOf(event);
    const [first, last] = [position, this.anchor ?? position].sort((a, b) => a - b);
    Object.assign($("pointer").style, { left: `${this.x(first)}px`, width: `${(last + 1 - first) * this.scale}px` });
    const covers = ({ start, end }) => start <= position && position < end;
    const describe = (side) => (region) => {
      const score = side ? "" : `score ${region.values[0]}`;
      const facts = [`${side}${region.motif.label} ${region.start + 1}-${region.end}`, score, ...region.marks];
      return html("div", {}, swatch(region.motif), facts.filter(Boolean).join(", "));
    };
    const value = ({ motif, values }) => html("div", {}, `${motif.label}: ${values[position].toFixed(this.decimals)}`);
    const tip = $("tip");
    tip.replaceChildren(
      html("b", {}, `${this.sequence[position]}${position + 1}`),
      ...this.calls.filter(covers).map(describe("")),
      ...this.protein.theirs.filter(covers).map(describe(`${this.otherTool}: `)),
      ...[...this.drawn].sort((a, b) => b.values[position] - a.values[position]).slice(0, 5).map(value),
    );
    tip.hidden = $("pointer").hidden = false;
    const [x, y] = [this.x(position + 0.5), event.clientY - $("stage").getBoundingClientRect().top];
    const left = x > this.width / 2 ? x - tip.offsetWidth - 16 : x + 16;
    tip.style.left = `${Math.max(0, Math.min(left, this.width - tip.offsetWidth))}px`;
    tip.style.top = `${Math.min(y + 16, this.top - tip.offsetHeight)}px`;
  }

  // The capture keeps a drag alive outside the drawing.
  press(event) {
    if (event.button) return;
    Object.assign(this, { anchor: this.positionOf(event), pressed: event.target.region });
    $("drawing").setPointerCapture(event.pointerId);
  }

  release(event) {
    const [position, anchor] = [this.positionOf(event), this.anchor];
    if (anchor === null) return;
    const [start, last] = [position, anchor].sort((a, b) => a - b);
    this.anchor = null;
    if (event.shiftKey) this.pan(anchor - position);
    else if ((last - start) * this.scale > 4) go(opening(this.protein, { start, end: last + 1 }));
    else if (this.pressed) go(opening(this.protein, this.pressed));
  }

  leave() {
    this.anchor = null;
    $("tip").hidden = $("pointer").hidden = true;
  }
}
