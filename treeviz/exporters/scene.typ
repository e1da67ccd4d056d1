// Paints scenes that arrive as JSON, so that no user's text is ever read as markup.
// A shape is an array of the fields of a Box or Line in figure/scene.py, in order.
#let input = json(bytes(sys.inputs.given))
#let dash = input.dash.map(length => length * 1pt)

#set document(title: input.title, date: none)
#set text(
  font: input.families, lang: input.lang, top-edge: "baseline", bottom-edge: "baseline", dir: ltr,
  ligatures: false, cjk-latin-spacing: none, overhang: false, hyphenate: false,
)
// A heading makes a bookmark and leaves no ink.
#show heading: none

#let pen(colour, thickness, dashed) = (
  paint: rgb(colour), thickness: thickness * 1pt, join: "round", dash: if dashed { dash },
)
#let frame(width, height, fill, stroke, thickness, radius, dashed) = rect(
  width: width * 1pt, height: height * 1pt, radius: radius * 1pt,
  fill: if fill != none { rgb(fill) }, stroke: if stroke != none { pen(stroke, thickness, dashed) },
)
#let path(points, stroke, thickness, curved, dashed) = {
  let (start, ..rest) = points.map(((x, y)) => (x * 1pt, y * 1pt))
  let steps = if curved { rest.chunks(3).map(three => curve.cubic(..three)) } else { rest.map(curve.line) }
  curve(stroke: pen(stroke, thickness, dashed), curve.move(start), ..steps)
}
#let word(body, size, colour, bold) = text(size: size * 1pt, fill: rgb(colour), weight: if bold { 600 } else { 400 }, body)
#let blank = (background: none, copy: none, drawing: none, shapes: (), words: (), texts: (), links: (), bookmarks: ())

#for given in input.pages {
  let scene = blank + given
  let (width, height) = scene.size.map(side => side * 1pt)
  let words = scene.words.map(fields => word(..fields))
  page(width: width, height: height, margin: 0pt, fill: if scene.background != none { rgb(scene.background) }, {
    for (title, y) in scene.bookmarks { place(dy: y * 1pt, heading(title)) }
    if scene.copy != none { place(image(scene.copy.first(), page: scene.copy.last(), width: width, height: height)) }
    if scene.drawing != none { place(image(bytes(scene.drawing), format: "svg", width: width, height: height)) }
    for (left, top, (kind, ..fields)) in scene.shapes {
      if kind == "box" {
        let (x, y, ..rest) = fields
        place(dx: (left + x) * 1pt, dy: (top + y) * 1pt, frame(..rest))
      } else {
        place(dx: left * 1pt, dy: top * 1pt, path(..fields))
      }
    }
    for (x, y, number) in scene.texts { place(dx: x * 1pt, dy: y * 1pt, words.at(number)) }
    for (x, y, across, down, target, level) in scene.links {
      let area = box(width: across * 1pt, height: down * 1pt)
      place(dx: x * 1pt, dy: y * 1pt, link((page: target, x: 0pt, y: level * 1pt), area))
    }
  })
}
