// Sets a document that arrives as JSON, so that no user's text is ever read as markup.
// The arrays are the structs of model.py and formulas.py: a kind, then the fields in order.
#let input = json(bytes(sys.inputs.given))
#let colour(name) = rgb(input.colours.at(name))
#let (width, height, margin, size, usual) = input.page.map(length => length * 1pt)
#let indent = 1.4em
#let zoom = size / usual
// A slide has few lines, so the space around blocks is less.
#let gap = if input.short { 0.6 } else { 1 }

#set document(title: input.title, date: none)
#set page(width: width, height: height, margin: margin, fill: colour("background"), numbering: "1")
// A slide may be seen alone, so its foot says which section it goes on with.
#let foot = context {
  let sections = query(heading.where(level: 1).before(here()))
  let section = if sections != () and sections.last().location().page() < here().page() { sections.last().body }
  grid(columns: (1fr, auto), text(size: 1.2 * usual, fill: colour("muted"), section), text(size: usual, counter(page).display()))
}
#set page(footer: foot) if zoom > 1
#set text(
  font: input.families, lang: input.lang, size: size, fill: colour("ink"), dir: ltr,
  ligatures: false, hyphenate: false,
)
#set par(leading: if input.lang == "zh" { 0.8em } else { 0.62em }, spacing: 1em)
#set strong(delta: 200)
#show heading: set text(weight: 600)
#show heading.where(level: 1): it => block(
  above: 2em * gap, below: 0.9em * gap, sticky: true, width: 100%, inset: (bottom: 0.45em),
  stroke: (bottom: 0.5pt + colour("border")), text(size: 13pt * zoom, it.body),
)
#show heading.where(level: 2): it => block(above: 1.5em * gap, below: 0.8em * gap, sticky: true, text(size: 11pt * zoom, it.body))
#show math.equation.where(block: true): set align(left)
#show math.equation.where(block: true): set block(breakable: input.short)
#show math.equation.where(block: true): set par(leading: if input.short { 0.55em } else { 0.75em })

#let signs = (
  "=": $=$, "+": $+$, "−": $-$, "×": $times$, "∣": $divides$, ",": $,$, "≤": $<=$, ">": $>$,
  "∑": $sum$, "Δ": $Delta$, "…": $dots.c$, "α": $alpha$, "χ": $chi$, "ȳ": $macron(y)$, "∕": $slash$,
).pairs().map(((sign, own)) => (sign, own.body)).to-dict()

#let formula(parts) = parts.map(((kind, first, ..rest)) => {
  if kind == "number" { math.class("normal", first) }
  else if kind == "sign" { signs.at(first) }
  else if kind == "variable" { math.italic(symbol(first)) }
  else if kind == "function" { math.op(first) }
  else if kind == "name" { box(text(font: input.families, first)) }
  else if kind == "paren" { math.lr(sym.paren.l + formula(first) + sym.paren.r) }
  else if kind == "frac" { math.frac(formula(first), formula(rest.first())) }
  else if kind == "sub" { math.attach(formula(first), b: formula(rest.first())) }
  else { math.attach(formula(first), t: formula(rest.first())) }
}).join()

// A long unbroken name may break anywhere, rather than run off the page.
#show regex("[^\\s\\p{Han}]{28,}"): it => it.text.clusters().map(box).join()

// Typst would overlap the boxes of two Chinese punctuation marks, which confuses programs that extract text.
#show regex("[）》」，。、；：][（《「）》」，。、；：]+"): it => it.text.clusters().join(h(0.01pt))

// A line to write on, with headroom for handwriting; or a frame to draw in.
#let blank(underscores, lines) = if lines > 0 {
  box(width: 100%, height: calc.min(lines * 1.5 * size, 0.75 * (height - 2 * margin)), stroke: 0.5pt + colour("border"))
} else {
  let length = calc.min(underscores.len() * 0.56 * size, 0.6 * (width - 2 * margin))
  box(width: length, height: 1.5em, baseline: 0.2em, stroke: (bottom: 0.5pt + colour("muted")))
}

// Large text gives way, as far as the usual size, where a table or a formula would be wider than the page.
#let fitted(body) = if zoom <= 1 { body } else { layout(room => {
  set text(size: calc.clamp((0.99 * room.width / measure(body).width) * size / 1pt, usual / 1pt, size / 1pt) * 1pt)
  body
}) }

#let inline(part) = {
  if type(part) == str { part } else if part.first() == "blank" { blank(..part.slice(1)) } else if part.first() == "strong" { strong(part.last()) } else {
    box(math.equation(formula(part.last())))
  }
}

#let paragraph(parts, tone, leads) = {
  let body = parts.map(inline).join()
  if tone == "verdict" {
    block(breakable: false, width: 100%, inset: (x: 0.9em, y: 0.75em), fill: colour("wash"), stroke: (left: 2pt + colour("high")), body)
  } else if tone == "note" { par(text(size: 9.2pt * zoom, fill: colour("muted"), body)) } else { block(sticky: leads, par(body)) }
}

#let aligned(rows) = math.equation(block: true, rows.map(((start, rest)) => {
  formula(start) + $&$.body + if rest.first() != ("sign", "=") { h(1.2em) + math.class("normal", "") } + formula(rest)
}).join(linebreak()))

#let equations(rows) = block(
  inset: (left: indent), above: 1.2em * gap, below: 1.2em * gap, breakable: input.short and rows.len() > 4, fitted(aligned(rows)),
)

#let ruled(head, rows, sides) = {
  let rule(thickness) = table.hline(stroke: thickness + colour("border"))
  let tall = rows.any(row => row.any(cell => type(cell) == array and cell.first() == "formula"))
  set text(number-width: "tabular")
  table(
    columns: head.len(), stroke: none, inset: (x: 0.55em, y: if tall { 0.52em } else { 0.4em } - 0.2em * (1 - gap)),
    align: sides.clusters().map(side => horizon + if side == "l" { left } else { right }),
    table.header(rule(0.8pt), ..head.map(cell => text(fill: colour("muted"), inline(cell))), rule(0.4pt)),
    ..rows.sum(default: ()).map(inline), rule(0.8pt),
  )
}

#let listing(head, rows, sides, leads) = block(
  inset: (left: indent), sticky: leads, breakable: rows.len() > if input.short { 7 } else { 16 }, fitted(ruled(head, rows, sides)),
)

#let title = block(below: 1.1em * gap, text(size: if input.short { 15pt } else { 18pt } * zoom, weight: 600, input.title))

#let shown(index) = {
  let (kind, ..fields) = input.blocks.at(index)
  let (next, ..ahead) = input.blocks.at(index + 1, default: (none,))
  // On an exercise sheet, a paragraph that opens with a formula stands for an equation.
  let kinds = if next == "paragraph" { ahead.first().map(part => if type(part) == array { part.first() }) } else { () }
  if "blank" in kinds and kinds.first() == "formula" { next = "equations" }
  if kind == "heading" { heading(level: fields.first(), fields.last()) }
  else if kind == "paragraph" { paragraph(..fields, next in ("equations", "table")) }
  else if kind == "equations" { equations(..fields) }
  else if kind == "table" { listing(..fields.slice(0, 3), next == "equations") }
  else { block(width: 100%, above: 1.4em * gap, below: 1.4em * gap, align(center, image(fields.first()))) }
}

#let across = width - 2 * margin
#let down = height - 2 * margin

// One step of the working. A table has its equations beside it, if the slide is wide enough for both.
#let step(start, stop) = {
  if start == 0 { title }
  let index = start
  while index < stop {
    let pair = input.blocks.slice(index, calc.min(index + 2, stop))
    if pair.map(array.first) == ("table", "equations") {
      let parts = (ruled(..pair.first().slice(1, 4)), aligned(pair.last().last()))
      let both = grid(columns: 2, column-gutter: indent, align: horizon, ..parts)
      let natural = measure(both).width + 1pt
      let share = calc.min(1, (across - indent.to-absolute()) / natural)
      if share >= input.least-scale {
        block(inset: (left: indent), scale(share * 100%, reflow: true, block(width: natural, both)))
        index += 2
        continue
      }
    }
    shown(index)
    index += 1
  }
}

// Slides of whole steps. Text shrinks a little to keep a step whole, or to spare a slide from being half empty.
#let slides() = context {
  let tall(body) = measure(body, width: across).height
  let filled = ()
  for (start, stop, opens) in input.steps {
    let body = step(start, stop)
    if filled != () and not opens {
      let last = filled.last()
      let both = tall(last.body + body)
      if both <= down or (last.height < 0.7 * down and both * input.least-scale <= down) {
        filled.last() = (body: last.body + body, height: both)
        continue
      }
    }
    filled.push((body: body, height: tall(body)))
  }
  for slide in filled {
    pagebreak(weak: true)
    let share = 0.995 * down / slide.height
    if slide.height <= down or share < calc.pow(input.least-scale, 2) { slide.body } else {
      block(breakable: false, height: down, place(scale(share * 100%, origin: top + left, block(width: across / share, height: down / share, slide.body))))
    }
  }
}

#if input.short { slides() } else {
  title
  for index in range(input.blocks.len()) { shown(index) }
}
