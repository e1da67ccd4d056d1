import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import treeviz

table = pd.read_csv("data/lenses.csv", keep_default_na=False)
classifier = DecisionTreeClassifier(criterion="entropy", max_depth=3, random_state=0)
pipeline = make_pipeline(OneHotEncoder(), classifier)
pipeline.fit(table.drop(columns="contact-lenses"), table["contact-lenses"])

# treeviz.render(pipeline, "tree.pdf") draws it in one step.
treeviz.from_model(pipeline, target="contact-lenses").save("pipeline.json")
