import runpy

import treeviz

runpy.run_path("scripts/applicants.py")
small = treeviz.fit("applicants.csv", algorithm="cart", max_leaves="auto", test=0.3)
treeviz.edit(small, "applicants.csv", split={1: "savings <= 1000", 2: "months <= 24"}).save("rounded.json")
