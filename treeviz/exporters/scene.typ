// Paints scenes that arrive as JSON, so that no user's text is ever read as markup.
// The arrays are the fields of the structs in figure/scene.py, in order.
#let input = json(bytes(sys.inputs.figure))
#let dash = input.dash.map(length => length * 1pt)
#let paints = input.colours.map(code => (code, rgb(code))).to-dict()

#set document(title: input.title, date: none)
#set text(
  font: input.families, lang: input.lang, top-edge: "baseline", bottom-edge: "baseline", dir: ltr,
  ligatures: false, cjk-latin-spacing: none, overhang: false, hyphenate: false,
)
// A heading makes a bookmark and leaves no ink.
#show heading: none

#let pen(colour, thickness, dashed) = (
  paint: paints.at(colour), thickness: thickness * 1pt, join: "round", dash: if dashed { dash },
)

// Typst remembers a function's result, so a word or shape that recurs is built once.
#let words(body, size, colour, bold) = text(
  size: size * 1pt, fill: paints.at(colour), weight: if bold { 600 } else { 400 }, body,
)
#let shape(width, height, fill, stroke, thickness, radius, dashed) = rect(
  width: width * 1pt, height: height * 1pt, radius: radius * 1pt,
  fill: if fill != none { paints.at(fill) }, stroke: if stroke != none { pen(stroke, thickness, dashed) },
)
#let path(points, stroke, thickness, curved, dashed) = {
  let (start, ..rest) = points.map(((x, y)) => (x * 1pt, y * 1pt))
  let steps = if curved { rest.chunks(3).map(three => curve.cubic(..three)) } else { rest.map(curve.line) }
  curve(stroke: pen(stroke, thickness, dashed), curve.move(start), ..steps)
}

#for (width, height, background, groups, bookmarks) in input.pages {
  page(width: width * 1pt, height: height * 1pt, margin: 0pt, fill: if background != none { rgb(background) }, {
    for (title, y) in bookmarks { place(dy: y * 1pt, heading(title)) }
    for (left, top, across, down, marks, _, _, target) in groups {
      for mark in marks {
        if mark.first() == "text" {
          let (_, x, y, body, size, colour, bold, _, _) = mark
          place(dx: (left + x) * 1pt, dy: (top + y) * 1pt, words(body, size, colour, bold))
        } else if mark.first() == "box" {
          let (_, x, y, ..rest) = mark
          place(dx: (left + x) * 1pt, dy: (top + y) * 1pt, shape(..rest))
        } else {
          place(dx: left * 1pt, dy: top * 1pt, path(..mark.slice(1)))
        }
      }
      if target != none {
        let area = box(width: across * 1pt, height: down * 1pt)
        place(dx: left * 1pt, dy: top * 1pt, link((page: target.first(), x: 0pt, y: target.last() * 1pt), area))
      }
    }
  })
}
