from sklearn.datasets import load_iris

iris = load_iris(as_frame=True)
iris.data.assign(species=iris.target_names[iris.target]).to_csv("iris.csv", index=False)
