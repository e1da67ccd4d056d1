import matplotlib.pyplot as plt

import treeviz

figure, axes = plt.subplots(1, 3, figsize=(9, 5.6), width_ratios=(2, 2.6, 4.2), layout="constrained")
for depth, ax in enumerate(axes, 1):
    tree = treeviz.fit("data/lenses.csv", algorithm="cart", criterion="entropy", max_depth=depth)
    ax.set_title(f"max_depth = {depth}")
    treeviz.plot(tree, ax=ax, layout="down", font_size=8, legend=depth == 3)

for kind in ("svg", "png", "pdf"):
    figure.savefig(f"subplots.{kind}", dpi=200)
treeviz.render(tree, "subplots.html")
