from sklearn.datasets import load_diabetes

diabetes = load_diabetes(as_frame=True, scaled=False)
diabetes.data.assign(progression=diabetes.target).to_csv("diabetes.csv", index=False)
