import treeviz

tree = treeviz.fit("data/tennis.csv", algorithm="id3")
graph = treeviz.to_graphviz(tree, cards="plain")
graph.node_attr.update(color="#1f5f9e", style="filled,rounded", fillcolor="#f4f8fc")
graph.edge_attr.update(color="#1f5f9e", arrowhead="vee")
with graph.subgraph(name="cluster_rain") as rain:
    rain.attr(label="On a rainy day", labeljust="r", labelloc="b", style="dashed,rounded", color="#74808e")
    for node in (5, 6, 7):
        rain.node(f"n{node}")
graph.node("remark", "Always play", shape="note", fillcolor="#fff6cc")
graph.edge("n4", "remark", style="dotted", arrowhead="none")

graph.save("restyled.dot")
for kind in ("svg", "png", "pdf"):
    graph.render(outfile=f"restyled.{kind}", filename="restyled.dot")
treeviz.render(tree, "restyled.html")
