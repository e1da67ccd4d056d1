import numpy as np
import polars as pl

# Invented patients, followed for up to five years. Illness shortens life, and brings more falls and higher costs.
random, count = np.random.default_rng(3), 1200
age = random.integers(35, 90, count)
stage = random.choice(["I", "II", "III"], count)
illness = 0.8 * (age > 68) + 1.1 * (stage == "III")
life = random.exponential(1900 * np.exp(-illness))
followed = random.uniform(200, 1900, count)
days = np.ceil(np.minimum(life, followed))
years = days / 365
patients = pl.DataFrame({"age": age, "stage": stage})
patients.with_columns(days=days, died=life <= followed).write_csv("survival.csv")
patients.with_columns(years=years, falls=random.poisson(0.2 * years * np.exp(illness))).write_csv("falls.csv")
patients.with_columns(cost=random.lognormal(7 + illness, 0.8).round()).write_csv("costs.csv")
