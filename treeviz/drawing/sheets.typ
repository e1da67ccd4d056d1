// The first pages of a PDF, side by side.
#let count = json(bytes(sys.inputs.given))
#set page(width: auto, height: auto, margin: 14pt, fill: white)
#let sheet(number) = box(stroke: 1.2pt + rgb("#b3bdc9"), image("/document.pdf", page: number))
#stack(dir: ltr, spacing: 18pt, ..range(1, count + 1).map(sheet))
