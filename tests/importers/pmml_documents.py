"""Random PMML files that use every rule for odd values, and rows that meet those rules.

fixtures/make_pmml_rules.py records JPMML's answers for them, so a change here needs a new recording.
"""

import random

CLASSES = ("p", "q", "r")
NUMBERS = {"a": "double", "b": "float", "n": "integer"}
COLOURS = ("red", "pale blue", "grey")
CELLS = {
    "a": [None, None, -999, -3, 0, 0.7, 1, 2, 2.5, 4, 7, 9, 12],
    "b": [None, None, -999, -3, 0, 0.1, 0.7, 1, 2, 2.5, 4, 7, 9, 12],
    "n": [None, None, -999, -3, 0, 1, 2, 4, 7, 9, 12],
    "c": [None, None, *COLOURS, *COLOURS, "gold", "unknown", "bad"],
}
CUTS = (0.7, 1, 2, 2.5, 4, 7)
STRATEGIES = ("none", "defaultChild", "lastPrediction", "nullPrediction")


def rows(count=40):
    pick = random.Random(0)
    return [{name: pick.choice(cells) for name, cells in CELLS.items()} for _ in range(count)]


def tag(kind, *children, **attributes):
    given = "".join(f' {name}="{value}"' for name, value in attributes.items() if value is not None)
    return f"<{kind}{given}>{''.join(children)}</{kind}>"


def simple(field, operator, value=None):
    return tag("SimplePredicate", field=field, operator=operator, value=value)


def among(words, operator="isIn"):
    listed = tag("Array", " ".join(f'"{word}"' for word in words), type="string")
    return tag("SimpleSetPredicate", listed, field="c", booleanOperator=operator)


def compound(operator, *parts):
    return tag("CompoundPredicate", *parts, booleanOperator=operator)


class Maker:
    def __init__(self, seed):
        self.pick, self.nodes = random.Random(seed), 0
        self.classifies = self.chance(0.7)
        self.function = "classification" if self.classifies else "regression"

    def chance(self, share):
        return self.pick.random() < share

    def data_field(self, name):
        parts = []
        if name == "c":
            parts += [tag("Value", value=word) for word in COLOURS] * self.chance(0.7)
            parts += [tag("Value", value="unknown", property="missing")] * self.chance(0.4)
            parts += [tag("Value", value="bad", property="invalid")] * self.chance(0.3)
            return tag("DataField", *parts, name=name, optype="categorical", dataType="string")
        if self.chance(0.3):
            closure = self.pick.choice(["closedClosed", "openOpen", "openClosed", "closedOpen"])
            parts.append(tag("Interval", closure=closure, leftMargin=self.pick.choice([0, 0.7, -5]), rightMargin=9))
        parts += [tag("Value", value=-999, property="missing")] * self.chance(0.4)
        parts += [tag("Value", value=4, property="invalid")] * self.chance(0.2)
        return tag("DataField", *parts, name=name, optype="continuous", dataType=NUMBERS[name])

    def mining_field(self, name):
        values = COLOURS if name == "c" else (1, 2, 7)
        rules = {"invalidValueTreatment": self.pick.choice([None, "asIs", "asIs", "asMissing", "asMissing", "asValue"])}
        if rules["invalidValueTreatment"] == "asValue":
            rules["invalidValueReplacement"] = self.pick.choice(values)
        if self.chance(0.2):
            rules["missingValueReplacement"] = self.pick.choice(values)
        elif self.chance(0.04):
            rules["missingValueTreatment"] = "returnInvalid"
        if name != "c" and self.chance(0.3):
            outliers = self.pick.choice(["asMissingValues", "asExtremeValues"])
            rules |= {"outliers": outliers, "lowValue": self.pick.choice([0, 2]), "highValue": self.pick.choice([4, 7])}
        return tag("MiningField", name=name, **rules)

    def pair(self, name):
        """Two predicates that part a field's values, though perhaps not all of its categories."""
        if name == "c":
            first, second, third = self.pick.sample(COLOURS, 3)
            rest = self.pick.choice([among([second]), among([second, third]), among([first], "isNotIn")])
            return [simple("c", "equal", first), rest]
        cut = self.pick.choice([1, 2, 4, 7] if name == "n" else CUTS)
        operators = self.pick.choice([("lessThan", "greaterOrEqual"), ("lessOrEqual", "greaterThan")])
        return self.pick.sample([simple(name, operator, cut) for operator in operators], 2)

    def predicates(self):
        names = self.pick.sample(list(CELLS), 3)
        name, shape = names[0], self.pick.choice(["pair", "pair", "surrogates", "surrogates", "true", "many", "fields"])
        first, second = self.pair(name)
        if shape == "surrogates":
            last = self.pick.choice([[], [], [("<True/>", "<False/>")], [("<False/>", "<True/>")]])
            levels = [(first, second), *map(self.pair, names[1 : self.pick.choice([2, 3])]), *last]
            return [compound("surrogate", *own) for own in zip(*levels, strict=True)]
        if shape == "true":
            return [compound("or", first, simple(name, "isMissing")) if self.chance(0.3) else first, "<True/>"]
        if shape == "fields":
            return [first, self.pair(names[1])[0], "<True/>"]
        if shape == "many" and name == "c":
            return [simple("c", "equal", word) for word in COLOURS[: self.pick.choice([2, 3])]]
        if shape == "many":
            middle = compound("and", simple(name, "greaterThan", 1), "<True/>", simple(name, "lessOrEqual", 4))
            ranges = [simple(name, "lessOrEqual", 1), middle, simple(name, "greaterThan", 4)]
            return [simple(name, "isMissing")] * self.chance(0.3) + ranges
        return [first, second]

    def node(self, predicate, depth):
        """The node's id and its XML."""
        self.nodes += 1
        key = self.nodes
        children = []
        if depth == 0 or (depth < 3 and self.chance(0.6)):
            children = [self.node(own, depth + 1) for own in self.predicates()]
        shares, score = [], key
        if self.classifies:
            counts = self.pick.sample(range(1, 20), 3)
            shares = [tag("ScoreDistribution", value=v, recordCount=n) for v, n in zip(CLASSES, counts, strict=True)]
            score = CLASSES[counts.index(max(counts))] if self.chance(0.8) else self.pick.choice(CLASSES)
        default = self.pick.choice(children)[0] if children else None
        below = (text for _, text in children)
        return key, tag("Node", predicate, *shares, *below, id=key, score=score, defaultChild=default)

    def tree(self, schema):
        strategies = {
            "missingValueStrategy": self.pick.choice(STRATEGIES),
            "noTrueChildStrategy": self.pick.choice([None, "returnLastPrediction"]),
        }
        return tag("TreeModel", schema, self.node("<True/>", 0)[1], functionName=self.function, **strategies)

    def plain_schema(self):
        return tag("MiningSchema", *(tag("MiningField", name=name) for name in CELLS))

    def filling_schema(self):
        """One in which this tree has a replacement of its own for a missing value."""
        fill = self.pick.choice([0, 2, 8])
        filled = tag("MiningField", name="a", missingValueReplacement=fill, invalidValueTreatment="asIs")
        return self.plain_schema().replace(tag("MiningField", name="a"), filled)

    def forest(self, schema):
        methods = ["weightedMajorityVote", "weightedAverage"] if self.classifies else ["average", "sum"]
        inner = self.pick.choice([self.plain_schema, self.plain_schema, self.filling_schema, lambda: schema])
        segments = [tag("Segment", "<True/>", self.tree(inner()), weight=weight) for weight in (1, 1.3, 1.5, 1.9)]
        rules = {
            "multipleModelMethod": self.pick.choice(methods),
            "missingPredictionTreatment": self.pick.choice([None, None, "skipSegment", "skipSegment", "returnMissing"]),
        }
        if rules["multipleModelMethod"].startswith("weighted") and self.chance(0.3):
            rules["missingThreshold"] = 0.4
        return tag("MiningModel", schema, tag("Segmentation", *segments, **rules), functionName=self.function)


def document(seed, forest=False):
    maker = Maker(seed)
    target = tag("DataField", name="y", optype="continuous", dataType="double")
    if maker.classifies:
        classes = (tag("Value", value=word) for word in CLASSES)
        target = tag("DataField", *classes, name="y", optype="categorical", dataType="string")
    fields = tag("DataDictionary", target, *map(maker.data_field, CELLS))
    schema = tag("MiningSchema", tag("MiningField", name="y", usageType="target"), *map(maker.mining_field, CELLS))
    model = maker.forest(schema) if forest else maker.tree(schema)
    return tag("PMML", "<Header/>", fields, model, xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
