import numpy as np
import polars as pl

# Invented applicants for credit. Three columns matter, and the other six are noise for a large tree to memorise.
random, count = np.random.default_rng(3), 2000
account = random.choice(["overdrawn", "low", "healthy", "none"], count, p=[0.27, 0.27, 0.1, 0.36])
months = random.integers(6, 61, count)
savings = random.lognormal(6.5, 1.1, count).round()
columns = {
    "account": account,
    "months": months,
    "savings": savings,
    "amount": random.lognormal(7.8, 0.7, count).round(),
    "age": random.integers(19, 75, count),
    "purpose": random.choice(["car", "furniture", "education", "business", "repairs"], count),
    "housing": random.choice(["owns", "rents", "free"], count),
    "job": random.choice(["skilled", "unskilled", "manager"], count),
    "dependants": random.integers(0, 4, count),
}
is_short = np.isin(account, ["overdrawn", "low"])
risk = (
    -2.4
    + is_short * (1.3 + 1.3 * (months > 22) - 1.4 * (savings > 1050) * (months > 22))
    + 0.9 * ~is_short * (months > 47)
)
credit = np.where(risk + random.logistic(size=count) > 0, "bad", "good")
pl.DataFrame(columns | {"credit": credit}).write_csv("applicants.csv")
