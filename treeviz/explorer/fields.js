// The fields of the form, and reading what is typed into them. A value is read as the cards write one.

const DAY = 86_400_000;
const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const GROUPED = /^[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?$/;
const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/;
const DATE = /^(\d{4}) ?[-/.年] ?(\d\d?)(?: ?[-/.月] ?(\d\d?) ?日?| ?月)?(?:[T ](.+))?$/;

class Field {
  constructor(declared, position, words) {
    const { label, kind, options, prefix = "", unit = "", is_flag } = declared;
    const id = `field-${position}`;
    const hint = is_flag ? words.flag_hint : words[`${kind}_hint`];
    const choices = [words.not_given, ...(options ?? []).map(([, shown]) => shown), options ? words.other_value : words.any_value];
    Object.assign(this, { declared, words });
    this.input =
      kind === "categorical"
        ? element("select", { id }, choices.map((text, at) => new Option(text, at ? at : "")))
        : element("input", { id, type: "text", placeholder: hint ?? words.not_given, spellcheck: false });
    this.fault = element("p", { id: `${id}-fault`, className: "fault", hidden: true });
    this.input.setAttribute("aria-describedby", this.fault.id);
    const affix = (text) => (text ? [element("span", { className: "unit" }, text.trim())] : []);
    const entry = element("div", { className: "entry" }, affix(prefix), this.input, affix(unit));
    const tag = element("small", { ariaHidden: "true" }, words.needed);
    const name = element("div", {}, element("label", { htmlFor: id }, label), tag);
    this.element = element("div", { className: "field" }, name, entry, this.fault);
  }

  /** As the reader gave it, and empty if they did not. */
  get text() {
    const { value, selectedOptions } = this.input;
    return value && selectedOptions ? selectedOptions[0].text : value.trim();
  }

  /** A number, a category, UNSEEN, or null if it is missing. NaN if it cannot be read. */
  get value() {
    const { declared, input, text } = this;
    const { kind, options = [], markers = [] } = declared;
    if (!input.value.trim()) return null;
    if (kind === "categorical") return options[input.selectedIndex - 1]?.[0] ?? UNSEEN;
    const number = readValue(declared, text);
    return markers.some((marker) => marker === text || (kind === "numeric" && readNumber(declared, marker) === number)) ? null : number;
  }

  /** Says whether the path asks for it, and whether it could be read. */
  show(isAsked) {
    const isUnread = Number.isNaN(this.value);
    const { kind } = this.declared;
    this.element.classList.toggle("asked", isAsked);
    this.input.setAttribute("aria-invalid", isUnread);
    this.fault.hidden = !isUnread;
    this.fault.textContent = isUnread ? this.words[`bad_${kind === "numeric" ? "number" : kind}`] : "";
  }
}

function readValue(field, typed) {
  if (field.kind === "numeric") return readNumber(field, typed);
  const text = keyed(typed);
  return (field.kind === "time" ? readClock(text) : readDate(text, field.kind === "month")) / DAY;
}

/** Full-width forms as a keyboard types them. A raised digit stays what it is, since 10² is not 102. */
function keyed(text) {
  const narrow = text.replace(/[\u3000\uff01-\uffe6]/g, (wide) => wide.normalize("NFKC"));
  return narrow.replace(/[−–]/g, "-").replaceAll("。", ".").trim();
}

/** It may have the field's own unit. A comma is taken only where it can mean just one thing. */
function readNumber({ prefix = "", unit = "", has_decimal_comma }, typed) {
  let text = keyed(typed).replace(keyed(prefix), "");
  if (text.endsWith(keyed(unit))) text = text.slice(0, text.length - keyed(unit).length);
  text = text.trim();
  if (GROUPED.test(text)) text = has_decimal_comma ? "" : text.replaceAll(",", "");
  else if (has_decimal_comma) text = text.replace(",", ".");
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : NaN;
}

/** The printed thresholds below and above a branch's numbers; NaN where it has none. */
function printedEnds(field, printed, branch) {
  return [branch - 1, branch].map((at) => readNumber(field, printed[at] ?? ""));
}

/** In milliseconds. */
function readClock(text) {
  const [, hours, minutes, seconds = 0] = CLOCK.exec(text) ?? [];
  return (hours * 60 + Number(minutes)) * 60_000 + seconds * 1000;
}

/** In milliseconds since 1970. */
function readDate(text, mayLackDay) {
  const [, year, month, day = mayLackDay ? 1 : NaN, clock = "0:00"] = DATE.exec(text) ?? [];
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  // A day past the month's end would roll over into the next month.
  return date.getUTCMonth() === month - 1 ? date.getTime() + readClock(clock) : NaN;
}
