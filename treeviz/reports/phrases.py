"""The words of an explanation, each in English and in Chinese."""

from treeviz.reports.prose import Phrases

OPENING: Phrases = {
    "title": ("The decision tree, worked out", "决策树的计算过程"),
    "title for": ("The decision tree for {target}, worked out", "“{target}”决策树的计算过程"),
    "training": (
        "The tree was learned with {algorithm} from this table of {rows}, its training data.",
        "此树由 {algorithm} 算法学得，所给数据正是它的训练集，共 {rows}。",
    ),
    "other": (
        "This is not the training table. The tree was learned with {algorithm} from other data, or from this data read "
        "with other options. What follows is what {algorithm} would make of these {rows}, not how the tree came about.",
        "所给数据不是训练集。此树由 {algorithm} 算法从其他数据（或按其他选项读取的数据）学得。"
        "以下是 {algorithm} 在这 {rows}上的计算，并非此树当初的生成过程。",
    ),
    "reweighted": (
        "These are the training rows, but not the weights that {algorithm} learned the tree with. What follows is what "
        "it would make of them as they are, not how the tree came about.",
        "所给数据是训练样本，但权重与 {algorithm} 学习此树时所用的不同。以下按现有权重计算，并非此树当初的生成过程。",
    ),
    "imported": (
        "The tree was imported ({library}), so it may come from other rows and other rules. What follows "
        "is how treeviz’s {algorithm} scores each column on these {rows}, not how the tree came about.",
        "此树导入自 {library}，其训练数据未必是所给数据，划分规则也可能不同。"
        "以下是 treeviz 的 {algorithm} 在这 {rows}上对各属性的评分，并非此树当初的生成过程。",
    ),
    "imported-alike": (
        "The tree was imported ({library}). These {rows} give the very counts that it holds, so they appear to be "
        "its training table. What follows is how treeviz’s {algorithm} scores each column; the tree’s maker has its "
        "own rules for ties, categories and stopping.",
        "此树导入自 {library}。这 {rows}在各节点的样本数与树中所记相同，应是它的训练集。"
        "以下是 treeviz 的 {algorithm} 对各属性的评分；{library} 对平局、离散属性和停止条件另有规则。",
    ),
    "elsewhere": ("another program", "其他程序"),
    "booster": (
        "A boosted tree is fitted to the errors of the trees before it, not to the target itself.",
        "提升树拟合的是之前各树的误差，而非目标本身。",
    ),
    "lacking": ("The table lacks {names}, which cannot be scored.", "数据中没有{names}，故无法评分。"),
    "weighted": ("Rows count by their weights.", "各样本按其权重计数。"),
    "some nodes": (
        "Of the tree’s {total} nodes, the {count} nearest the root are worked out. Ask for another with --node, or for "
        "more with --max-nodes.",
        "全树共 {total} 个节点，这里只计算最靠近根的 {count} 个。可用 --node 指定其他节点，或用 --max-nodes 增加数量。",
    ),
    "Method": ("Method", "计算方法"),
    "symbols": (
        "{D} is the set of {n} rows at a node, and a test on column {A} sends {nv} of them, {Dv}, down branch {v}.",
        "记节点上的样本集为 {D}，样本数为 {n}；按属性 {A} 划分后，分支 {v} 的样本集为 {Dv}，样本数为 {nv}。",
    ),
    "entropy symbols": (
        "With {p} the share of class {k}, the entropy, conditional entropy and gain, in bits, are:",
        "设第 {k} 类所占比例为 {p}，则信息熵、条件熵和信息增益（单位为比特）为：",
    ),
    "ratio symbols": (
        "With {p} the share of class {k}, the entropy, conditional entropy, gain, split information and gain ratio "
        "are:",
        "设第 {k} 类所占比例为 {p}，则信息熵、条件熵、信息增益、分裂信息和增益率为：",
    ),
    "gini symbols": (
        "With {p} the share of class {k}, the Gini impurity before and after the test, and its fall, are:",
        "设第 {k} 类所占比例为 {p}，则划分前后的基尼值及其下降量为：",
    ),
    "squared-error symbols": (
        "With {mean} the mean of the targets {y}, the mean squared error before and after the test, and its fall, are:",
        "设目标值 {y} 的均值为 {mean}，则划分前后的均方误差及其下降量为：",
    ),
    "id3 rule": ("ID3 takes the column with the largest {measure}.", "ID3 选择{measure}最大的属性。"),
    "c45 rule": (
        "C4.5 allows a test only if at least two branches hold {least} or more. Of the allowed tests whose gain is at "
        "least their average, it takes the one with the largest {measure}.",
        "C4.5 要求一个划分至少有两个分支各含不少于 {least}。它先从可用的划分中找出信息增益不低于平均值的，"
        "再从中选择{measure}最大的。",
    ),
    "cart rule": (
        "CART parts the rows in two, at a threshold or between two sets of categories, and takes the test with the "
        "largest {measure}.",
        "CART 按划分点或取值子集把样本一分为二，并选择{measure}最大的划分。",
    ),
    "midpoints": (
        "A numeric column is tried at the midpoint between each two neighbouring values.",
        "连续属性以每两个相邻取值的中点为候选划分点。",
    ),
    "snapping": (
        "A numeric column is cut where its gain is largest. Each side needs a tenth of the node’s rows divided by the "
        "number of classes, kept between that minimum and 25. The threshold is the largest value in the table "
        "that is not above the cut’s midpoint. The column pays for having {m} cuts to choose from with a deduction of "
        "{deduction}, and is judged by the net gain; the tree’s cards show gain and gain ratio without it.",
        "连续属性在信息增益最大处切分。每侧的样本数至少为节点样本数除以类别数的十分之一（限于上述下限与 25 之间），"
        "划分点取全表中不超过该处中点的最大取值。因有 {m} 个切分位置可选，"
        "其信息增益须扣除 {deduction}，再参加比较。树形图中的信息增益和增益率未作此扣除。",
    ),
    "leftmost": ("A tie goes to the column that comes first in the table.", "若有并列，取表中靠前的属性。"),
    "rounding": (
        "Numbers are rounded only for print, so the last digit of a sum may differ from the sum of those shown.",
        "数值仅在显示时四舍五入，故结果的末位可能与用所示数字算得的略有出入。",
    ),
}

NODE: Phrases = {
    "split heading": ("Node {node}: split on {name}", "节点 {node}：按“{name}”划分"),
    "leaf heading": ("Node {node}: leaf, {name}", "节点 {node}：叶节点，{name}"),
    "root": ("The root holds {rows}{held}.", "根节点共有 {rows}{held}。"),
    "reached": ("{path}. This node holds {rows}{held}.", "{path}。此节点有 {rows}{held}。"),
    "unreached": ("{path}. No row comes here.", "{path}。没有样本到达此节点。"),
    "counts": (": {counts}", "：{counts}"),
    "weights": (", by weight {counts}", "，各类权重为：{counts}"),
    "mean": (", with a mean of {mean}", "，均值为 {mean}"),
    "count": ("{name} ({count})", "“{name}” {count} 个"),
    "weight": ("{name} ({count})", "“{name}” {count}"),
    "more classes": ("{count} more classes", "另 {count} 类"),
    "class key": ("In the tables, {pairs}.", "以下各表中，{pairs}。"),
    "Branch": ("Branch", "分支"),
    "Weight": ("Weight", "权重"),
    "Mean": ("Mean", "均值"),
    "others": ("others", "其他"),
    "missing": ("(missing)", "（缺失）"),
    "more branches": ("… {count} more", "……另 {count} 个"),
    "Ranking": ("The candidates, ranked", "候选属性排名"),
    "Net": ("Net gain", "扣除后增益"),
    "best cut": (
        "The best cut lies between {low} and {high}, and its threshold is {threshold}.",
        "最佳切分位置在 {low} 与 {high} 之间，划分点为 {threshold}。",
    ),
    "admissible": (
        "Each side of a cut needs {least}, so the number of cuts to choose from is {count}.",
        "切分后每侧至少须有 {least}，故有 {count} 个位置可选。",
    ),
    "cuts bracketed": ("Those in brackets are not allowed.", "括号内的不可用。"),
    "Midpoint": ("Midpoint", "中点"),
    "shared": (
        "Its value is missing in {rows}. The gain is that among the other rows, {K}, times their share of the node; "
        "and the split information counts the missing ones as one more branch.",
        "有 {rows}缺失该属性。信息增益先在其余样本 {K} 上计算，再乘以它们所占的比例；"
        "分裂信息则把缺失样本算作一个分支。",
    ),
    "one side": (
        "Its value is missing in {rows}, which go to the side where they do best.",
        "有 {rows}缺失该属性，它们归入效果较好的一侧。",
    ),
    "one-value": (
        "There is no test on {names}, for want of two different values here.",
        "{names}在此没有两种不同的取值，无法划分。",
    ),
    "no cut": ("No test on {names} leaves enough rows in each branch.", "{names}的任何划分都会使分支样本过少。"),
    "not worked": (
        "The working of {count} weaker candidates is left out.",
        "另有 {count} 个较弱的候选属性，计算从略。",
    ),
    "average": ("The average gain of the allowed tests:", "可用划分的平均信息增益："),
    "average without": (
        "The average gain of the allowed tests, leaving out the many-valued {names} (values for 30% of the rows):",
        "可用划分的平均信息增益（{names}的取值数达到全表样本数的 30%，不计入平均）：",
    ),
    "no average": (
        "Every allowed test is on a column with values for 30% of the table’s rows or more. Those do not count towards "
        "the average gain, and without an average C4.5 takes no test.",
        "可用划分的属性，取值数都达到全表样本数的 30%，均不计入平均信息增益；没有平均值，C4.5 便不作划分。",
    ),
    "is chosen": ("chosen", "选中"),
    "is best": ("best", "最优"),
    "is tie": ("tie", "并列"),
    "is too-few": ("too few rows", "样本过少"),
    "is deduction": ("no gain left", "扣除后无增益"),
    "is below": ("below average", "低于平均"),
}

VERDICT: Phrases = {
    "wins": ("{name} wins with the largest {measure}, {score}.", "“{name}”的{measure}最大，为 {score}，故选它划分。"),
    "wins c45": (
        "{name} wins: its {which} of {gain} reaches the average of {average}, and among such tests it has the largest "
        "{measure}, {score}.",
        "“{name}”的{which} {gain} 不低于平均值 {average}，且在这样的划分中{measure}最大，为 {score}，故选它划分。",
    ),
    "wins alone": (
        "{name} wins as the only allowed test, with a {measure} of {score}.",
        "“{name}”是唯一可用的划分，{measure}为 {score}，故选它。",
    ),
    "wins tie": (
        "{names} tie for the largest {measure}, {score}; {name} wins because it comes first in the table.",
        "{names}的{measure}并列最大（平局），均为 {score}；“{name}”在表中靠前，故选它划分。",
    ),
    "net gain": ("net gain", "扣除后增益"),
    "close": (
        "{name} is behind only past the digits shown; --digits shows more.",
        "“{name}”与它的差距小于所示精度，可用 --digits 显示更多位数。",
    ),
    "slack": ("C4.5 allows a gain to fall short of the average by 0.001.", "（C4.5 容许比平均值低 0.001。）"),
    "zero": (
        "That gains nothing yet, but {algorithm} goes on, since later tests may.",
        "这一步虽无收益，{algorithm} 仍继续划分，因为后续划分可能有。",
    ),
    "key": (
        "Each of its branches holds a single row, so each is pure and it gains all that can be gained, though it says "
        "nothing of a new row. Gain favours columns with many values.",
        "它的每个分支只有一个样本，必然是纯的，所以增益最大，却无助于预测新样本。信息增益偏好取值多的属性。",
    ),
    "loses too-few": (
        "{name}, with a gain of {gain} and a gain ratio of {ratio}, is not allowed: {rule}.",
        "“{name}”的信息增益为 {gain}，增益率为 {ratio}，但不可用：{rule}。",
    ),
    "two branches": ("it does not have two branches of {least} or more", "它没有两个分支各含不少于 {least}"),
    "every branch": ("one of its branches has fewer than {least}", "它有分支少于 {least}"),
    "loses deduction": (
        "{name} has a gain of {gain}, of which the deduction of {deduction} leaves nothing.",
        "“{name}”的信息增益为 {gain}，扣除 {deduction} 后已无剩余。",
    ),
    "loses below": (
        "{name} has a {measure} of {score}, but its {which} of {gain} is below the average.",
        "“{name}”的{measure}为 {score}，但其{which} {gain} 低于平均值。",
    ),
    "loses ratio": (
        "{name} has more gain, {gain}, but its split information of {split} leaves a gain ratio of only {score}.",
        "“{name}”的信息增益更大，为 {gain}，但分裂信息为 {split}，增益率只有 {score}。",
    ),
    "loses net": (
        "{name} has more gain, {gain}, but after the deduction of {deduction} its {measure} is only {score}.",
        "“{name}”的信息增益更大，为 {gain}，但扣除 {deduction} 后{measure}只有 {score}。",
    ),
    "loses": ("{name} has a {measure} of only {score}.", "“{name}”的{measure}只有 {score}。"),
    "loses absent": ("It has no test on {name} here.", "它在此没有“{name}”上的可用划分。"),
    "would win": (
        "On these rows {algorithm} would choose {name}, with a {measure} of {score}.",
        "在这些样本上，{algorithm} 会选“{name}”，其{measure}为 {score}。",
    ),
    "would tie": ("It ties with {names}.", "它与{names}并列。"),
    "would stop": ("On these rows {algorithm} would not split.", "在这些样本上，{algorithm} 不会再划分。"),
    "own test": ("The tree’s own test is {test}.", "树中实际的划分是{test}。"),
    "own score": (
        "The tree’s own test is {test}, with a {measure} of {score}.",
        "树中实际的划分是{test}，其{measure}为 {score}。",
    ),
    "own leaf": ("The tree stops here and gives {name}.", "树在此停止，输出 {name}。"),
    "raised": (
        "Pruning removed the test that grew here and raised the subtree of its largest branch in its place, which "
        "C4.5 estimated to do no worse. So this test was chosen on fewer rows than it now holds.",
        "剪枝删去了原先长在此处的划分，把其最大分支的子树提升上来（子树提升），因为 C4.5 估计这样不会更差。"
        "所以这个划分当初是在较少的样本上选出的。",
    ),
    "under raised": (
        "Pruning raised a subtree to node {node}, so this node may now hold more rows than it grew with.",
        "剪枝把一棵子树提升到了节点 {node}，所以此节点现有的样本可能多于生长时的。",
    ),
    "pure": ("All its rows have one class, so {zero} and it is a leaf.", "样本同属一类，{zero}，故为叶节点。"),
    "constant": ("All its rows have the same value, so it is a leaf.", "样本的目标值全都相同，故为叶节点。"),
    "empty": ("It is a leaf with its parent’s most common class.", "故为叶节点，取父节点中样本最多的类别。"),
    "small": (
        "It is a leaf because it has too few rows for two branches of {least} each.",
        "样本太少，分不出两个各含 {least}的分支，故为叶节点。",
    ),
    "depth": ("It is a leaf because it is at the depth limit of {depth}.", "已达最大深度 {depth}，故为叶节点。"),
    "no-test": ("It is a leaf because no column has an allowed test.", "没有可用的划分，故为叶节点。"),
    "no-gain": (
        "It is a leaf because no test that qualifies gains anything.",
        "没有既合条件又有增益的划分，故为叶节点。",
    ),
    "min-gain": (
        "It is a leaf because the best test gains less than the required {least}.",
        "最佳划分的收益低于设定的下限 {least}，故为叶节点。",
    ),
    "grew": ("Growth chooses {name} here.", "生长时此处选中“{name}”。"),
    "collapsed": (
        "But the subtree made no fewer training errors than a single leaf, so C4.5 collapsed it.",
        "但长出的子树在训练集上的错误并不比单个叶节点少，C4.5 便将其合并为叶节点。",
    ),
    "pessimistic": (
        "Pruning cut the subtree, since a single leaf is estimated to make no more errors, to within 0.1.",
        "剪枝时，单个叶节点的估计错误数不比子树多（容差 0.1），故剪去子树。",
    ),
    "cost-complexity": (
        "Pruning cut the subtree, since it did not save more than {alpha} for each leaf that it added.",
        "子树每多一个叶节点所降低的代价不超过 {alpha}，故剪枝时将其剪去。",
    ),
    "reduced-error": (
        "Pruning cut the subtree, since it did no better than a single leaf on the validation table.",
        "子树在验证集上并不优于单个叶节点，故剪枝时将其剪去。",
    ),
    "budget": (
        "But the limit of {leaves} leaves left no room for it.",
        "但叶节点数上限为 {leaves}，已无余地，故未划分。",
    ),
    "moved": ("It was a leaf then, and C4.5 does not grow it again.", "它当时已是叶节点，C4.5 不会再让它生长。"),
    "pessimistic cut": (
        "At a confidence of {confidence} the estimate is {leaf} errors for the leaf, and {subtree} for the {leaves} "
        "leaves that grew.",
        "置信因子为 {confidence} 时，叶节点的估计错误数为 {leaf}，原先长出的 {leaves} 个叶节点合计为 {subtree}。",
    ),
    "pessimistic kept": (
        "Pruning keeps the split: at a confidence of {confidence} its {leaves} leaves are estimated to make {subtree} "
        "errors, and a single leaf {leaf}.",
        "剪枝保留此划分：置信因子为 {confidence} 时，其 {leaves} 个叶节点的估计错误数为 {subtree}，"
        "单个叶节点则为 {leaf}。",
    ),
    "cost-complexity cut": (
        "Grown in full, it lowers the cost (impurity times share of the rows) by {saving} a leaf.",
        "完全长成时，它每多一个叶节点使代价（不纯度乘以样本占比）降低 {saving}。",
    ),
    "cost-complexity kept": (
        "Pruning keeps the split: its subtree lowers the cost (impurity times share of the rows) by {saving} for each "
        "leaf that it adds, against a price of {alpha}.",
        "剪枝保留此划分：子树每多一个叶节点使代价（不纯度乘以样本占比）降低 {saving}，不低于 {alpha}。",
    ),
    "majority": ("It predicts its most common class, {name}.", "取样本最多的类别“{name}”。"),
    "tie c45": (
        "{names} tie, and {name} is predicted because it comes first in the table.",
        "{names}样本数相同（平局），取表中先出现的“{name}”。",
    ),
    "tie": (
        "{names} tie, and {name} is predicted because it sorts first.",
        "{names}样本数相同（平局），取按字符编码排序靠前的“{name}”。",
    ),
}
