import numpy as np
import polars as pl

# Invented loans: the risk rises with debt and falls with income.
random, count = np.random.default_rng(7), 3000
income = random.lognormal(3.8, 0.4, count).round()
debt = random.beta(2, 4, count).round(2)
history = random.choice(["clean", "late", "none"], count, p=[0.55, 0.25, 0.2])
housing = random.choice(["owns", "rents"], count)
risk = 7 * debt - income / 22 + 2.4 * (history == "late") + 1.2 * (housing == "rents") - 2
outcome = np.where(risk + random.logistic(0, 0.6, count) > 0, "default", "repaid")
columns = {"income": income, "debt ratio": debt, "history": history, "housing": housing}
pl.DataFrame(columns | {"outcome": outcome}).write_csv("loans.csv")
