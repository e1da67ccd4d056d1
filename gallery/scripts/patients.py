import numpy as np
import polars as pl

# Invented patients: the risk of coming back within a month rises with age, past admissions and poor kidneys.
random, count = np.random.default_rng(11), 2400
age = random.normal(66, 13, count).clip(20, 98).round().astype(int)
admissions = random.poisson(0.9, count)
creatinine = random.lognormal(0.05, 0.35, count).round(1)
home = random.choice(["alone", "with family", "care home"], count, p=[0.3, 0.55, 0.15])
risk = (age - 66) / 22 + 0.75 * admissions + 1.3 * (creatinine - 1) + 0.8 * (home == "alone") - 2.9
outcome = np.where(risk + random.logistic(0, 0.8, count) > 0, "readmitted", "well")
columns = {"age": age, "admissions": admissions, "creatinine": creatinine, "lives": home, "outcome": outcome}
pl.DataFrame(columns)[:1600].write_csv("patients.csv")
pl.DataFrame(columns)[1600:].write_csv("patients-test.csv")
