import numpy as np
import polars as pl

# Invented card payments, of which about two in a hundred are fraud.
random, count = np.random.default_rng(5), 20_000
amount = random.lognormal(4.2, 1.3, count).round().astype(int)
card_age = random.integers(1, 1500, count)
channel = random.choice(["shop", "online", "phone"], count, p=[0.55, 0.38, 0.07])
abroad = random.choice(["no", "yes"], count, p=[0.88, 0.12])
risk = 1.7 * (amount > 400) + 2 * (card_age < 90) + 1.7 * (channel != "shop") + 1.8 * (abroad == "yes") - 6.3
payment = np.where(risk + random.logistic(0, 1, count) > 0, "fraud", "genuine")
columns = {"amount": amount, "card age": card_age, "channel": channel, "abroad": abroad, "payment": payment}
pl.DataFrame(columns).write_csv("payments.csv")
