// Panning and zooming a picture by mouse, wheel and touch.

const MARGIN = 14;
// So much of the picture always stays in the window, in pixels.
const KEPT = 48;
// Of a long row, only so many ems at its start have to be in sight.
const ROW_START = 13;
// A pointer that moves further than this, in pixels, is dragging and not clicking.
const SLOP = 5;
// Sizes of the picture's text, in pixels.
const TEXT = { legible: 9, comfortable: 12, fitted: 15, largest: 60 };

class Camera {
  constructor(canvas, scene, em, isEmbedded) {
    Object.assign(this, { canvas, scene, em, x: 0, y: 0, scale: 1, width: 1, height: 1, dragged: false });
    this.pointers = new Map();
    canvas.removeAttribute("viewBox");
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, (event) => this.release(event));
    // Inside another page, a plain wheel goes on scrolling that page.
    const wheel = (event) => (!isEmbedded || event.ctrlKey || event.metaKey) && this.wheel(event);
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  get room() {
    return this.canvas.getBoundingClientRect();
  }

  get fittingScale() {
    const { width, height } = this.room;
    const scale = Math.min((width - MARGIN) / this.width, (height - 2 * MARGIN) / this.height);
    return Math.max(Math.min(scale, TEXT.fitted / this.em), 0.001);
  }

  /** Starts on a picture: all of it if its text can then be read, or else as much of these boxes as can be. */
  frame({ width, height }, boxes) {
    Object.assign(this, { width, height });
    this.fit();
    if (this.scale * this.em < TEXT.legible) {
      const all = around(boxes.map((box) => this.startOf(box)));
      const fitting = Math.min((this.room.width - 2 * MARGIN) / all.width, (this.room.height - 2 * MARGIN) / all.height);
      // A picture that is only too tall is shown at its whole width.
      const across = (this.room.width - MARGIN) / width;
      const wanted = Math.min(fitting, across * this.em >= TEXT.legible ? across : Infinity);
      this.centre([all.x, all.y, all.width, all.height], clamp(wanted * this.em, TEXT.legible, TEXT.comfortable));
      this.reveal(boxes[0]);
    }
    this.moved = false;
  }

  startOf([x, y, width, height]) {
    return [x, y, Math.min(width, ROW_START * this.em), height];
  }

  fit() {
    const { width, height } = this.room;
    const scale = this.fittingScale;
    this.place((width - this.width * scale) / 2, (height - this.height * scale) / 2, scale);
  }

  /** Puts a box in the middle with text of at least this size, or as near as the picture's ends allow. */
  centre([x, y, width, height], text) {
    const room = this.room;
    const scale = Math.max(this.scale, text / this.em);
    const along = (middle, whole, side) => {
      const spare = side - whole * scale;
      return spare >= 0 ? spare / 2 : clamp(side / 2 - middle * scale, spare - MARGIN, MARGIN);
    };
    this.place(along(x + width / 2, this.width, room.width), along(y + height / 2, this.height, room.height), scale);
  }

  /** Moves only if a box is out of sight or too small to read. One that is wider than the room shows its start. */
  reveal(box) {
    const room = this.room;
    const isReadable = this.scale * this.em > TEXT.legible - 0.01;
    const scale = isReadable ? this.scale : TEXT.comfortable / this.em;
    const shown = box.with(2, Math.min(box[2], (room.width - 2 * MARGIN) / scale));
    const [x, y, width, height] = shown.map((length) => length * this.scale);
    const [left, top] = [this.x + x, this.y + y];
    const inSight = left >= 0 && top >= 0 && left + width <= room.width && top + height <= room.height;
    if (!inSight || !isReadable) this.centre(shown, scale * this.em);
  }

  zoom(factor, x = this.room.width / 2, y = this.room.height / 2) {
    const scale = clamp(this.scale * factor, this.fittingScale / 2, TEXT.largest / this.em);
    const growth = scale / this.scale;
    this.place(x - (x - this.x) * growth, y - (y - this.y) * growth, scale);
  }

  pan(dx, dy) {
    this.place(this.x + dx, this.y + dy, this.scale);
  }

  place(x, y, scale) {
    const { width, height } = this.room;
    this.x = clamp(x, KEPT - this.width * scale, width - KEPT);
    this.y = clamp(y, KEPT - this.height * scale, height - KEPT);
    Object.assign(this, { scale, moved: true });
    this.scene.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${scale})`);
  }

  wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) return this.pan(-event.deltaX * unit, 0);
    // A pinch on a trackpad comes as small steps with Ctrl held.
    const step = clamp(event.deltaY * unit * (event.ctrlKey ? 5 : 1), -150, 150);
    this.zoom(Math.exp(-step / 500), event.clientX - this.room.left, event.clientY - this.room.top);
  }

  press(event) {
    if (event.button) return;
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    this.dragged = this.pointers.size > 1;
  }

  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = [event.clientX, event.clientY];
    if (!this.dragged && distance(before, now) < SLOP) return;
    this.dragged = true;
    this.canvas.classList.add("dragged");
    this.pointers.set(event.pointerId, now);
    const other = [...this.pointers.values()].find((point) => point !== now);
    const share = other ? 0.5 : 1;
    this.pan((now[0] - before[0]) * share, (now[1] - before[1]) * share);
    if (other) {
      const [x, y] = [(now[0] + other[0]) / 2 - this.room.left, (now[1] + other[1]) / 2 - this.room.top];
      this.zoom(distance(now, other) / Math.max(distance(before, other), 1), x, y);
    }
  }

  release(event) {
    this.pointers.delete(event.pointerId);
    this.canvas.classList.remove("dragged");
  }
}

function around(boxes) {
  const [x, y] = [0, 1].map((side) => Math.min(...boxes.map((box) => box[side])));
  const [right, bottom] = [0, 1].map((side) => Math.max(...boxes.map((box) => box[side] + box[side + 2])));
  return { x, y, width: right - x, height: bottom - y };
}

function distance(one, other) {
  return Math.hypot(one[0] - other[0], one[1] - other[1]);
}
