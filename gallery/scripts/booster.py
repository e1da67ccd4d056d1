from sklearn.datasets import load_wine
from xgboost import XGBClassifier

wine = load_wine(as_frame=True)
booster = XGBClassifier(n_estimators=20, max_depth=3, n_jobs=1, random_state=0)
booster.fit(wine.data, wine.target).save_model("booster.json")
wine.data.to_csv("wine.csv", index=False)
