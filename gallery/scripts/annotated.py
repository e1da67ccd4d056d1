import matplotlib.pyplot as plt
from sklearn.datasets import load_iris

import treeviz

iris = load_iris()
table = dict(zip(iris.feature_names, iris.data.T, strict=True)) | {"species": iris.target_names[iris.target]}
tree = treeviz.fit(table, max_depth=2)
figure, ax = plt.subplots(figsize=(4.8, 4.8), layout="constrained")
treeviz.plot(tree, ax, colors="Set2", font_size=9)
boxes = treeviz.node_boxes(ax)

# An arrow to one leaf, and below it a histogram of its rows.
leaf = boxes[1]
arrow = {"textcoords": "offset points", "ha": "center", "arrowprops": {"arrowstyle": "->"}}
ax.annotate("One cut is\nenough", (leaf.x0, leaf.y1), (-18, 34), **arrow)
inset = ax.inset_axes((leaf.x0 - 42, leaf.y0 - 72, leaf.width, 52), transform=ax.transData)
inset.hist(iris.data[tree.apply(table) == 1, 0], color="#66c2a5")
inset.set_xlabel("sepal length (cm)", fontsize=8)
inset.tick_params(labelsize=7)

for kind in ("svg", "png", "pdf"):
    figure.savefig(f"annotated.{kind}", dpi=200)
treeviz.render(tree, "annotated.html")
