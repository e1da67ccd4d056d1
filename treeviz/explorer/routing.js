// Sending one case down the tree, and what the tree then answers.
// This follows model/routing.py, model/fates.py and analysis/predictions.py, and the tests hold it to `predict`.

// A value is a number, a category, null where it is missing, or one of these.
const UNSEEN = Symbol("a category that the tree does not know");
const INVALID = Symbol("a value that leaves the case without an answer");
const EPSILON = 1e-6;
// LightGBM takes smaller magnitudes for zero.
const ZERO = Math.fround(1e-35);

/** What the model makes of a value before any split sees it. */
function treated({ treatments = [] }, value) {
  const isNumber = typeof value === "number";
  const covers = ({ of, low = -Infinity, high = Infinity, category }) => {
    if (of === "range") return isNumber && low <= value && value <= high;
    if (of === "fraction") return isNumber && Math.floor(value) < value;
    return value === { missing: null, unseen: UNSEEN, category }[of];
  };
  const found = treatments.filter(covers);
  const treatment = found.find(({ of }) => of === "fraction") ?? found[0];
  return treatment ? { missing: null, invalid: INVALID, value: treatment.value }[treatment.becomes] : value;
}

function isAbsent(split, value) {
  return value === null || (Boolean(split.zero_is_missing) && Math.abs(value) <= ZERO);
}

/** The branch that a split's own test gives a value; undefined if it gives none. */
function testedBranch(split, value) {
  if (split.type === "presence") return Number(value === null);
  if (isAbsent(split, value)) return undefined;
  if (split.type === "categories") {
    const listed = split.groups.findIndex((group) => group.includes(value));
    return listed < 0 ? split.other : listed;
  }
  if (split.type === "ranges") return split.thresholds.filter((threshold) => value > threshold).length;
  const compared = split.precision === "float32" ? Math.fround(value) : value;
  return Number(!(split.op === "<" ? compared < split.threshold : compared <= split.threshold));
}

/** A case's `fate` at a split: a branch, "answer", "abstain" or "share". `by` is the split that decided it, if one did. */
function turn(split, values) {
  const value = values.get(split.feature);
  const branch = testedBranch(split, value);
  if (branch !== undefined) return { fate: branch, by: split };
  if (split.other_stop && value !== null) return { fate: split.other_stop };
  for (const { split: surrogate, leads_to } of split.surrogates ?? []) {
    const own = testedBranch(surrogate, values.get(surrogate.feature)) ?? surrogate.missing;
    if (own !== undefined) return { fate: leads_to[own], by: surrogate };
  }
  return { fate: split.missing ?? split.missing_stop ?? "share" };
}

/** The `fractions` of the case at each node that it visits, its `turns` at each split, and where its parts end. */
function route({ forks }, values) {
  const [fractions, turns, ends] = [new Map(), new Map(), []];
  const pending = [[0, 1]];
  while (pending.length) {
    const [node, fraction] = pending.pop();
    fractions.set(node, fraction);
    const { split, children, shares = [] } = forks[node] ?? {};
    const { fate } = split ? turns.set(node, turn(split, values)).get(node) : { fate: "answer" };
    const parts = fate === "share" ? shares.map((share, branch) => [branch, share]) : [[fate, 1]];
    const taken = parts.filter(([branch, share]) => typeof branch === "number" && share > EPSILON);
    for (const [branch, share] of taken.reverse()) pending.push([children[branch], fraction * share]);
    if (!taken.length) ends.push({ node, fraction, isAnswered: fate === "answer" });
  }
  return { fractions, turns, ends };
}

/** The `answer` is a class's position or a number, or null if there is none. A class comes with `probabilities`. */
function predict(form, { turns, ends }) {
  if (!ends.every(({ node, isAnswered }) => isAnswered && node in form.ends)) return { answer: null };
  if (!form.classes.length) {
    const terms = ends.map(({ node, fraction }) => fraction * (form.ends[node][0] ?? NaN));
    const sum = terms.reduce((one, other) => one + other);
    return { answer: Number.isNaN(sum) ? null : sum };
  }
  const probabilities = form.classes.map(() => 0);
  for (const { node, fraction } of ends) {
    const weights = form.ends[node][2];
    const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
    for (const [index, weight] of weights) probabilities[index] += fraction * (weight / total);
  }
  // A node's own label need not be its likeliest class, and holds only for a case that comes to it unshared.
  const firstShared = [...turns].find(([, { fate }]) => fate === "share")?.[0];
  const isWhole = firstShared === undefined || (firstShared in form.ends && ends[0].fraction === 1);
  if (isWhole) return { answer: form.ends[ends[0].node][0], probabilities };
  const best = probabilities.reduce((one, other) => Math.max(one, other));
  return { answer: probabilities.findIndex((share) => share >= best - EPSILON), probabilities };
}
