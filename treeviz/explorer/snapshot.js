// A picture to save or to print: a branch as it is drawn, under its title, legend and conditions, and above its notes.

// In the picture's units, in which text is 10 high.
const [PAPER_MARGIN, LINE, LEAST_TEXT_WIDTH] = [10, 13, 340];
// Text of 8 points at 300 dots to the inch. A phone refuses a canvas of more pixels than this.
const [POINTS, PIXELS, MOST_PIXELS] = [0.8, 10 / 3, 16e6];
// As on the screen, and apart from the accent that marks the author's own row.
const PATH_COLOURS = { light: "#1f5f9e", dark: "#86bdea" };

class Snapshot {
  /** The branch starts at the card in position `top` of the part that is shown. */
  constructor(explorer, top) {
    const { tree, cards, depths } = explorer;
    const after = depths.findIndex((depth, position) => position > top && depth <= depths[top]);
    Object.assign(this, { explorer, tree, top, end: after < 0 ? cards.length : after, paper: tree.paper, y: 0, marks: [] });
    this.family = getComputedStyle(document.body).fontFamily;
    this.ruler = document.createElement("canvas").getContext("2d");
  }

  /** `isMarked` keeps the ring round the picked card, and its path. */
  svg(isMarked) {
    const { explorer, paper, tree } = this;
    const { ink, muted, background } = paper.theme;
    const { groups, box } = this.branch(isMarked);
    const { node } = explorer.cards[this.top];
    const conditions = conditionsOf(tree.nodes, node).join(tree.words["rule and"]);
    const hasFolds = explorer.cards.slice(this.top, this.end).some(({ kind }) => kind === "fold" || kind === "rest");
    this.width = Math.max(box.width, LEAST_TEXT_WIDTH);
    this.paragraph(document.title, ink, 600, 13);
    if (paper.member) this.paragraph(paper.member, muted);
    if (conditions) this.paragraph(fill(tree.words.branch_of, node, conditions), ink, 600);
    if (explorer.tab === "case") this.paragraph(explorer.caseForm.summary, ink, 600);
    for (const legend of paper.legends) this.legend(legend);
    this.marks.push(shape("g", { transform: `translate(${-box.x} ${this.y + LINE / 2 - box.y})` }, ...groups));
    this.y += box.height + LINE;
    for (const note of [...explorer.part.key, ...paper.notes, ...(hasFolds ? [tree.words.folds_shut] : [])]) this.paragraph(note, muted);
    const [width, height] = [this.width, this.y].map((side) => Math.ceil(side + 2 * PAPER_MARGIN));
    const size = { width: `${(width * POINTS).toFixed(1)}pt`, height: `${(height * POINTS).toFixed(1)}pt` };
    const lettering = { lang: byId("canvas").getAttribute("lang"), "font-family": this.family, style: paper.text_style };
    return shape(
      "svg",
      { ...size, viewBox: `0 0 ${width} ${height}`, role: "img", ...lettering },
      shape("title", {}, document.title),
      shape("rect", { width, height, fill: background }),
      shape("g", { transform: `translate(${PAPER_MARGIN} ${PAPER_MARGIN})` }, ...this.marks),
    );
  }

  /** Copies of the branch's groups, and the box that holds them. The table's head comes down to its first row. */
  branch(isMarked) {
    const { scene, cards, part } = this.explorer;
    const boxes = cards.slice(this.top, this.end).map(({ box }) => box);
    const box = this.top ? around(boxes) : { x: 0, y: 0, width: part.width, height: part.height };
    const groups = [];
    for (const group of scene.children) {
      const position = cardAt(group, cards);
      const isInside = position >= this.top + Number(!group.matches(CARDS)) && position < this.end;
      if (isInside || (isMarked && group.matches(".picked, .flag"))) groups.push(this.copy(group, isMarked));
    }
    const [head, overall] = [".treeviz-head", ".treeviz-overall"].map((name) => scene.querySelector(name)?.cloneNode(true));
    if (this.top && overall) {
      const { e: x } = overall.transform.baseVal[0].matrix;
      const [, across] = /^M(\S+)/.exec(overall.firstChild?.getAttribute("d")) ?? [];
      overall.setAttribute("transform", `translate(${x} ${box.y})`);
      overall.firstChild?.setAttribute("d", `M${across} 0V${box.height}`);
    }
    if (this.top && head) {
      const { e: x } = head.transform.baseVal[0].matrix;
      const rise = part.head;
      Object.assign(box, { y: box.y - rise, height: box.height + rise });
      head.setAttribute("transform", `translate(${x} ${box.y})`);
    }
    return { groups: [...groups, head, overall].filter(Boolean), box };
  }

  /** What the page's style does to a group is written into the copy, which has to stand alone. */
  copy(group, isMarked) {
    const copy = group.cloneNode(true);
    const stroke = PATH_COLOURS[document.documentElement.dataset.scheme === "dark" ? "dark" : "light"];
    for (const { name } of [...copy.attributes]) {
      if (/^(aria-|role|tabindex)/.test(name)) copy.removeAttribute(name);
    }
    if (!isMarked) return copy;
    if (copy.matches(".on-path")) for (const line of copy.children) line.setAttribute("stroke", stroke);
    if (copy.matches(".picked")) setAttributes(copy, { fill: "none", stroke, "stroke-width": 2 });
    if (copy.matches(".flag")) setAttributes(copy, { fill: this.paper.theme.accent });
    if (copy.matches(".off-path")) setAttributes(copy, { opacity: 0.5 });
    return copy;
  }

  /** A program that ignores embedded fonts uses a wider one, so each text is squeezed until that fits. Browsers undo it. */
  squeezed(svg) {
    const { stand_ins, unsqueeze } = this.paper;
    if (!stand_ins.length) return svg;
    const standIn = stand_ins.map((name) => `"${name}"`).join(",");
    for (const text of svg.querySelectorAll("text")) {
      const [x, y, size, weight] = ["x", "y", "font-size", "font-weight"].map((name) => Number(text.getAttribute(name)));
      const [own, wider] = [this.family, standIn].map((family) => this.measure(text.textContent, weight || 400, size, family));
      if (own >= wider) continue;
      const left = x - own * ({ middle: 0.5, end: 1 }[text.getAttribute("text-anchor")] ?? 0);
      const [across, down] = [own / wider, Math.max(own / wider, 0.9)];
      const matrix = [across, 0, 0, down, left * (1 - across), y * (1 - down)].map((term) => term.toFixed(3));
      setAttributes(text, { x: left.toFixed(2), "text-anchor": "start", class: "treeviz-squeezed" });
      text.setAttribute("transform", `matrix(${matrix.join(" ")})`);
    }
    const families = this.family.split(",");
    const embedded = families.filter((name) => name.includes("treeviz-"));
    svg.setAttribute("font-family", [...embedded, standIn, ...families.slice(embedded.length)].join(","));
    svg.append(shape("style", {}, unsqueeze));
    return svg;
  }

  measure(text, weight = 400, size = 10, family = this.family) {
    // Small sizes are measured coarsely.
    this.ruler.font = `${weight} ${10 * size}px ${family}`;
    return this.ruler.measureText(text).width / 10;
  }

  text(text, x, fill, weight = 400, size = 10) {
    this.marks.push(shape("text", { x, y: this.y + size, fill, "font-size": size, "font-weight": weight }, text));
    return x + this.measure(text, weight, size);
  }

  paragraph(text, colour, weight = 400, size = 10) {
    const fits = (line) => this.measure(line.trimEnd(), weight, size) <= this.width;
    const lines = [""];
    // A line breaks after a space, or anywhere in a word that no line holds or in a script without spaces.
    const words = text.match(/[\u2e80-\u9fff\uff00-\uffef][，。、；：）]* *|[^ \u2e80-\u9fff\uff00-\uffef]+ *| /g) ?? [];
    for (const piece of words.flatMap((word) => (fits(word) ? [word] : [...word]))) {
      if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
    for (const line of lines) {
      this.text(line.trim(), 0, colour, weight, size);
      this.y += (LINE * size) / 10 + 1;
    }
  }

  legend({ heading, keys, number, ends, ramp }) {
    const { theme, colours } = this.paper;
    const swatch = (x, width, fill) => this.marks.push(shape("rect", { x, y: this.y + 2.5, width, height: 8, fill }));
    let x = this.text(heading, 0, theme.ink, 600) + 10;
    for (const [name, index] of keys) {
      const width = 11 + this.measure(name);
      if (x + width > this.width) [x, this.y] = [0, this.y + LINE];
      this.width = Math.max(this.width, width);
      swatch(x, 8, colours[index]);
      x = this.text(name, x + 11, theme.ink) + 10;
    }
    if (number) x = this.text(number, x, theme.muted);
    if (ends.length) {
      x = this.text(ends[0], x, theme.ink) + 4;
      // Each step reaches under the next, so that no seam shows.
      ramp.forEach((colour, step) => swatch(x + 4 * step, 5, colour));
      x = this.text(ends[1], x + 4 * ramp.length + 5, theme.ink) + 10;
    }
    this.width = Math.max(this.width, x - 10);
    this.y += LINE + 1;
  }
}

/** The picture as a file of its own, with the page's fonts in it. */
function svgFile(svg) {
  svg.firstChild.after(shape("style", {}, byId("fonts").textContent.match(/@font-face\{[^}]*\}/g).join("")));
  return new XMLSerializer().serializeToString(svg);
}

async function pngFile(svg) {
  const { width, height } = svg.viewBox.baseVal;
  const scale = Math.min(PIXELS, Math.sqrt(MOST_PIXELS / (width * height)));
  const canvas = element("canvas", { width: Math.round(width * scale), height: Math.round(height * scale) });
  setAttributes(svg, { width: canvas.width, height: canvas.height });
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svgFile(svg))}` });
  await image.decode();
  canvas.getContext("2d").drawImage(image, 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** Downloads the picked branch or, if none is picked, all that is shown. */
async function savePicture(explorer, extension) {
  await document.fonts.ready;
  const top = explorer.branchTop;
  const snapshot = new Snapshot(explorer, top);
  const svg = snapshot.svg(explorer.tab === "case");
  const file = extension === "png" ? await pngFile(svg) : new Blob([svgFile(snapshot.squeezed(svg))], { type: "image/svg+xml" });
  const { node } = explorer.cards[top];
  const name = explorer.tab === "case" ? "tree-case" : node ? `tree-node-${node}` : "tree";
  const link = element("a", { href: URL.createObjectURL(file), download: `${name}.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Paper has the whole of the part that is shown, or every row of the table, however the reader has zoomed or scrolled. */
function prepareForPaper(explorer) {
  if (explorer.tab === "groups") explorer.groupTable.extend(Infinity);
  else byId("paper").replaceChildren(new Snapshot(explorer, 0).svg(true));
}
