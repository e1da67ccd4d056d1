from pathlib import Path

# The tennis table, with a first column that names each row.
rows = Path("data/tennis.csv").read_text().splitlines()
names = ["Day", *(f"D{number}" for number in range(1, len(rows)))]
Path("tennis-days.csv").write_text("".join(f"{name},{row}\n" for name, row in zip(names, rows, strict=True)))
