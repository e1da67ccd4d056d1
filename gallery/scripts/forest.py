from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier

import treeviz

cancer = load_breast_cancer(as_frame=True)
X, y = cancer.data, cancer.target_names[cancer.target]
forest = RandomForestClassifier(random_state=0).fit(X, y)
treeviz.fit(X, mimic=forest, max_leaves=4).save("forest.json")
