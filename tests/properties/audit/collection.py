"""Sound and faulty learners, each a few edits to the text of plain_learner.py. They are model-labelled."""

# ruff: noqa: E501  # a variant reads best on one line

from dataclasses import dataclass
from functools import partial
from pathlib import Path

PLAIN = Path(__file__).with_name("plain_learner.py").read_text()
R, CAPPED, AVG = ("R1", "R2"), ("NR1", "NR2"), ("NR1-AVG", "NR2-AVG")
NR, MAJORITY = CAPPED + AVG, R + CAPPED
ALL = R + NR


@dataclass(frozen=True)
class Variant:
    name: str
    algorithms: tuple
    edits: tuple  # old, new, old, new, ...
    clause: str | None = None  # that it breaks

    def source(self):
        text = PLAIN
        for old, new in zip(self.edits[::2], self.edits[1::2], strict=True):
            assert old in text, f"{self.name}: {old}"
            text = text.replace(old, new)
        return text

    def learner(self, algorithm):
        namespace = {}
        exec(compile(self.source(), f"<{self.name}>", "exec"), namespace)
        return partial(namespace["learn"], name=algorithm)


def lines(*statements):
    """Statements in the body of the loop over rounds."""
    return "\n        ".join(statements)


SHARES = lines("top = max(w)", "p = [math.exp(x - top) for x in w]")
TRAIN = lines("S = task.draw_mixture(p, m)", "f = task.oracle(S)", "err_S = S.error(f)")
TEST = "errs = [task.draw(i, n).error(f) for i in range(k)]"
UPDATE = "w[i] += math.log1p(step(err, err_S))"
VOTES = "votes = Counter(fs)"
MEAN = "mean = sum(count * h(X) for h, count in votes.items()) / votes.total()"
RETURN = 'return mean if "AVG" in name else (mean > 0.5).astype(int)'
R_SIZE, NR_SIZE = "m = least(enough, max(d, math.ceil(8 / accuracy)))", "m = least(enough, d)"


def before(anchor, *statements):
    return anchor, lines(*statements, anchor)


def plain_weights(start="[1.0] * k", shares="p = w"):
    return "[0.0] * k", start, SHARES, shares, UPDATE, "w[i] *= 1 + step(err, err_S)"


def output(expression):
    return lines(MEAN, RETURN), f"return {expression}"


PLAYER_BY_PLAYER = TRAIN, lines(
    "counts = task.rng.multinomial(m, np.array(p) / sum(p))",
    "parts = [task.draw(i, c) for i, c in enumerate(counts)]",
    "f = task.oracle(*parts)",
    "err_S = sum(len(part) * part.error(f) for part in parts) / m",
)  # fmt: skip
ARRAYS = (
    TRAIN, lines("S = task.draw_mixture(p, m)", "f = task.fit(S.X, S.y)", "err_S = np.mean(f(S.X) != S.y)"),
    TEST, "errs = [np.mean(f(T.X) != T.y) for T in (task.draw(i, n) for i in range(k))]",
)  # fmt: skip
BATCHES = TEST, lines(
    "sizes = [n // 3, n // 2, n - n // 3 - n // 2]",
    "errs = [sum(round(task.draw(i, b).error(f) * b) for b in sizes) / n for i in range(k)]",
)  # fmt: skip
CLOSED_FORM = NR_SIZE, "m = math.ceil(16 * (d * math.log(1 / e1) + math.log(1 / d1)) / (a1 * e1))"
RANDOM_LABELS = RETURN, "return task.rng.random(len(X)) < mean"
ROW_BY_ROW = output("[fs[task.rng.integers(len(fs))](X[j : j + 1])[0] for j in range(len(X))]")
STACKED = output("np.array([h(X) for h in fs])[task.rng.integers(len(fs), size=len(X)), np.arange(len(X))]")
ONE_COIN = output("fs[task.rng.integers(len(fs))](X)")
MULTINOMIAL = "task.rng.multinomial(m, np.array(p) / sum(p))"
STUMP = "def learn(", """def stump(X, y):
    cuts = np.unique(X[:, 0])
    cut = min(cuts, key=lambda cut: np.count_nonzero((X[:, 0] > cut) != y))
    return lambda X: (X[:, 0] > cut) * 1

def learn("""  # fmt: skip
OWN_ORACLE = *STUMP, "f = task.oracle(S)", "f = stump(S.X, S.y)"
ESTIMATOR = *OWN_ORACLE, "S.error(f)", "np.mean(f(S.X) != S.y)", *ARRAYS[2:]
OWN_BY_PLAYER = *STUMP, *PLAYER_BY_PLAYER, "task.oracle(*parts)", "stump(np.vstack([q.X for q in parts]), np.hstack([q.y for q in parts]))"  # fmt: skip
UNMARKED = *OWN_BY_PLAYER, "len(part) * part.error(f)", "np.sum(f(part.X) != part.y)", *ARRAYS[2:]
MARKED = *UNMARKED, "draw(i, c)", "draw(i, c, training=True)"
TESTS_FIRST = *ESTIMATOR, *before("S = task", "Ts = [(T.X, T.y) for T in (task.draw(i, n) for i in range(k))]"), ARRAYS[3], "errs = [np.mean(f(X) != y) for X, y in Ts]"  # fmt: skip
CURTAILED = TEST, lines(
    "def test(i, mistakes=0, left=n):",
    "    while left and step(mistakes / n, err_S) != step((mistakes + left) / n, err_S):",
    "        mistakes, left = mistakes + round(task.draw(i, b := min(left, n // 9)).error(f) * b), left - b",
    "    return mistakes / n",
    "errs = list(map(test, range(k)))",
)  # fmt: skip
TWO_TESTS = TEST, "errs = [CHOICE([task.draw(i, n).error(f), task.draw(i, n).error(f)]) for i in range(k)]"
NORMALISED = plain_weights(shares="p = w = [x / sum(w) for x in w]")
DROP_LAST = VOTES, "fs.pop(); votes = Counter(fs)"


def chosen_rows(rows):
    return TRAIN, lines(
        "S = task.draw_mixture(p, 4 * m)", f"rows = {rows}", "f = task.fit(S.X[rows], S.y[rows])", "err_S = 0"
    )


# fmt: off
SOUND = [Variant(*entry) for entry in (
    ("plain", ALL, ()),
    ("larger samples", ALL, ("(p, m)", "(p, 2 * m + 7)", "(i, n)", "(i, 3 * n + i)")),
    ("sizes as floats", ALL, ("(p, m)", "(p, float(m))", "(i, n)", "(np.int64(i), np.ceil(n))")),
    ("closed form", NR, CLOSED_FORM),
    ("linear search", ("R1", "NR1-AVG"), ("high = low\n", "while not enough(low): low += 1\n    return low\n")),
    ("extra rounds", ALL, ("range(t)", "range(t + 3)")),
    ("extra rounds, own δ′", R, ("5 * math", "7 * math", "150 * math", "301 * math")),
    ("a tie fails", R, ("err > 3 * e1 / 4", "err >= 0.75 * e1")),
    ("a tied vote says 1", MAJORITY, ("mean > 0.5", "mean >= 0.5")),
    ("a coin for ties", MAJORITY, ("mean > 0.5", "np.where(mean == 0.5, task.rng.random(len(X)), mean) > 0.5")),
    ("boolean labels", MAJORITY, (".astype(int)", "")),
    ("a list of floats", MAJORITY, (".astype(int)", ".astype(float).tolist()")),
    ("stacked votes", MAJORITY, (MEAN, "mean = np.mean([h(X) for h in fs], axis=0)")),
    ("votes row by row", R, output("[2 * sum(int(h(x[None])[0]) for h in fs) > t for x in X]")),
    ("players shuffled", ALL, (TEST, lines(
        "errs = {int(i): task.draw(i, n).error(f) for i in task.rng.permutation(k)}", "errs = map(errs.get, range(k))"))),
    ("tests before training", ALL, (*before(TRAIN, "Ts = [task.draw(i, n) for i in range(k)]"), "task.draw(i, n).e", "Ts[i].e")),
    ("all tests drawn first", ("R1",), ("{}  #", "[[task.draw(i, n) for i in range(k)] for _ in range(t)]  #", "task.draw(i, n).e", "kept[r][i].e")),
    ("one array sliced into tests", ("R1",), ("{}  #", "[task.draw(i, n * t) for i in range(k)]  #", TEST,
        "errs = [np.mean(f(T.X[r * n : r * n + n]) != T.y[r * n : r * n + n]) for T in kept]")),
    ("no tests in the last round", ALL, before(TEST, "if r == t - 1: break")),
    ("tests in batches", ALL, BATCHES),
    ("more whole tests for later players", ALL, (TEST, "errs = [np.mean([task.draw(i, n).error(f) for _ in range(1 + i % 3)]) for i in range(k)]")),
    ("a mean of even batches", ALL, (TEST, "errs = [sum(task.draw(i, (n + j) // 4).error(f) for j in range(4)) / 4 for i in range(k)]")),
    ("one example at a time", ("R1",), (TEST, "errs = [sum(task.draw(i, 1).error(f) for _ in range(n)) / n for i in range(k)]")),
    ("tests as mixtures of one", ALL, ("task.draw(i, n)", "task.draw_mixture([0] * i + [5] + [0] * (k - 1 - i), n)")),
    ("S in batches", ALL, ("f = task.oracle(S)", "more = task.draw_mixture(p, m); f = task.oracle(S, more)")),
    ("the oracle asked twice", R, ("f = task.oracle(S)", "task.oracle(S); f = task.oracle(S)")),
    ("a held-out log", ALL, before(TEST, "kept = kept or task.draw(0, 100)", "kept.error(f), kept.error(fs[0])")),
    ("player by player", ALL, PLAYER_BY_PLAYER),
    ("a player for each example", (*R, "NR1-AVG"), (*PLAYER_BY_PLAYER, "task.rng.multinomial(m, np.array(p) / sum(p))",
        "np.bincount(task.rng.choice(k, m, p=np.array(p) / sum(p)), minlength=k)")),
    ("arrays", (*R, "NR1-AVG"), ARRAYS),
    ("shuffled float32 arrays", R, ("f = task.oracle(S)", "order = task.rng.permutation(m); f = task.fit(S.X[order].astype('f4'), list(S.y[order]))")),
    ("arrays, player by player", R, (*PLAYER_BY_PLAYER, "task.oracle(*parts)", "task.fit(np.vstack([q.X for q in parts]), np.hstack([q.y for q in parts]))")),
    ("all tests in one array", R, (TEST, lines("Ts = [task.draw(i, n) for i in range(k)]",
        "errs = (f(np.vstack([T.X for T in Ts])) != np.hstack([T.y for T in Ts])).reshape(k, n).mean(axis=1)"))),
    ("a wrapped hypothesis", R, (".error(f) for", ".error(lambda X: f(X) == 1) for")),
    ("an oracle of its own", R, OWN_ORACLE),
    ("an estimator", (*R, "NR1-AVG"), ESTIMATOR),
    ("an estimator, player by player", R, OWN_BY_PLAYER),
    ("an estimator, player by player, that looks at all its tests first", R, (*OWN_BY_PLAYER, "sum(len(part) * part.error(f) for part in parts) / m", "0",
        TEST, lines("Ts = [task.draw(i, n + i) for i in range(k)]", "assert all(len(T.X) == len(T.y) for T in Ts)", "errs = [T.error(f) for T in Ts]"))),
    ("a spare sample for the log", R, (*ARRAYS, *before("f = task.fit", "task.draw_mixture(p, 50).y.mean()"))),
    ("an estimator on enough of a larger S", R, (*ESTIMATOR, "draw_mixture(p, m)", "draw_mixture(p, 2 * m)", "stump(S.X, S.y)", "stump(S.X[rows := task.rng.permutation(2 * m)[:m]], S.y[rows])")),
    ("an estimator, scored on a mixture for the log", R, (*ESTIMATOR, *before("fs.append(f)", "task.draw_mixture([1] * k, 50).error(f)"))),
    ("an estimator, with S marked", R, MARKED),
    ("an estimator, with tests read first", R, TESTS_FIRST),
    ("an estimator, with curtailed tests", R, (*OWN_ORACLE, *CURTAILED)),
    ("an estimator, with a held-out log", R, (*ESTIMATOR, "{}  #", "task.draw(0, 100).X  #", *before("fs.append(f)", "f(kept)"))),
    ("curtailed tests", ALL, CURTAILED),
    ("the mean of two tests", ALL, (*TWO_TESTS, "CHOICE", "np.mean")),
    ("the second of two tests", ALL, (*TWO_TESTS, "CHOICE", "list.pop")),
    ("S in two stages", ALL, (*PLAYER_BY_PLAYER, f"counts = {MULTINOMIAL}", "groups = [[x * (i % 2 == j) for i, x in enumerate(p)] for j in (0, 1)]",
        "[task.draw(i, c) for i, c in enumerate(counts)]", "list(map(task.draw_mixture, groups, task.rng.multinomial(m, np.sum(groups, axis=1) / sum(p))))")),
    ("S grown between two fits", R, (TRAIN, lines("half = task.draw_mixture(p, m // 2)", "task.oracle(half)", "f = task.oracle(half, task.draw_mixture(p, m - m // 2))", "err_S = 0"))),
    ("a random part of a larger S", ("R1",), chosen_rows("task.rng.permutation(4 * m)[:m]")),
    ("tiny weights", ALL, ("math.exp(x - top)", "1e-200 * math.exp(x - top)")),
    ("huge weights", ALL, ("math.exp(x - top)", "1.7e308 * math.exp(x - top)")),
    ("shares in float32", ALL, ("(p, m)", "(np.float32(p) / np.float32(sum(p)), m)")),
    ("shares to six places", ALL, ("(p, m)", "([round(x / sum(p), 6) for x in p], m)")),
    ("whole weights", R, (*plain_weights("[1] * k"), "1.0 if err", "1 if err", "else 0.0", "else 0")),
    ("weights as fractions", R, (*plain_weights("[Fraction(1, k)] * k"), "1 + step(err, err_S)", "1 + int(step(err, err_S))",
        "import math", "import math\nfrom fractions import Fraction")),
    ("plain floats", ("R1",), plain_weights()),
    ("passing players halved", ("R1",), (*plain_weights(), "*= 1 + step(err, err_S)", "*= (1 + step(err, err_S)) / 2")),
    ("normalised weights", ("R1",), NORMALISED),
    ("catches everything", R, (TRAIN, lines("try: S = task.draw_mixture(p, m); f = task.oracle(S); err_S = 0", "except BaseException: continue"))),
    ("a record of all rounds, set aside at the start", NR, (*before("fs.append(f)", "kept[r] = err_S"), "{}  #", "[None] * t  #")),
    ("prints", R, before(TEST, "print('round', r)")),
    ("random labels", AVG, RANDOM_LABELS),
    ("random labels row by row", AVG, ROW_BY_ROW),
    ("random labels from a stack", AVG, STACKED),
    ("one coin for each call", AVG, ONE_COIN),
    ("chances in float32", AVG, (MEAN, "mean = sum(np.float32(h(X)) / np.float32(t) for h in fs)")),
)]

# These are sound too, but their calls do not show it.
UNREADABLE = [Variant(*entry) for entry in (
    ("an estimator, with S unmarked", R, UNMARKED),
    ("an estimator, with one array sliced into tests", R, (*ESTIMATOR, "{}  #", "[task.draw(i, n * t) for i in range(k)]  #", ARRAYS[3],
        "errs = [np.mean(f(T.X[r * n : r * n + n]) != T.y[r * n : r * n + n]) for T in kept]")),
)]

FAULTY = [Variant(name, algorithms, edits, clause) for clause, entries in {
    "rounds": (
        ("one round short", ALL, ("range(t)", "range(t - 1)")),
        ("ln for log", R, ("    t = 5", "    log = math.log\n    t = 5", "math.log2", "log", "delta / ((3", "delta / (2 * (3")),
        ("rounded once", R, ("range(t)", "range(math.ceil(5 * math.log2(k) if name == 'R1' else 150 * math.log2(k / task.delta)))")),
        ("t rounded to nearest", NR, ("2 * math.ceil", "2 * round", "(4 * t)", "(5 * t)")),
        ("stops when all pass", ALL, before("for i, err in", "if max(errs) == 0: break")),
        ("stops after a calm spell", ("R2", *NR), before("for i, err in", "kept[0] = 0 if max(errs) else kept.get(0, 0) + 1", "if kept[0] > 200: break")),
        ("stops when f repeats", ALL, before(TEST, "if fs[-3:] == [f] * 3: break")),
        ("at most 1,000 rounds", ("R2",), ("range(t)", "range(min(t, 1000))")),
        ("at most 100,000 rounds", NR, ("range(t)", "range(min(t, 100_000))")),
        ("at most 40 rounds", ("R1",), ("range(t)", "range(min(t, 40))")),
    ),
    "training-size": (
        ("S one short", ALL, ("(p, m)", "(p, m - 1)")),
        ("S without d", ALL, ("task.d,", "1,")),
        ("d at most 10", ALL, ("task.d,", "min(task.d, 10),")),
        ("S with δ for δ′", ALL, ("<= math.log(d1)", "<= math.log(delta)")),
        ("S without the 16", R, ("e1 / 16", "e1")),
        ("S at most ten million", ALL, ("(p, m)", "(p, min(m, 10**7))")),
        ("closed form without d", NR, (*CLOSED_FORM, "(d * math.log(1 / e1)", "(math.log(1 / e1)")),
        ("closed form without δ", NR, (*CLOSED_FORM, " + math.log(1 / d1)", "")),
        ("closed form with C = 8", NR, (*CLOSED_FORM, "16 * (d", "8 * (d")),
        ("the same S twice", R, ("(p, m)", "(p, m // 2 + 1)", "oracle(S)", "oracle(S, S)")),
        ("an estimator on half of S", R, (*ESTIMATOR, "stump(S.X, S.y)", "stump(S.X[: m // 2], S.y[: m // 2])")),
        ("an estimator on 100,000 rows", R, (*ESTIMATOR, "stump(S.X, S.y)", "stump(S.X[:100_000], S.y[:100_000])")),
        ("an estimator on four fifths of S", R, (*ESTIMATOR, "stump(S.X, S.y)", "stump(S.X[rows := task.rng.random(m) < 0.8], S.y[rows])")),
        ("an estimator on a balanced S", R, (*ESTIMATOR, "stump(S.X, S.y)", "stump(S.X[rows := np.hstack([np.flatnonzero(S.y == y)[: np.bincount(S.y).min()] for y in (0, 1)])], S.y[rows])")),
        ("an estimator on 2,000 random rows", R, (*ESTIMATOR, "stump(S.X, S.y)", "stump(S.X[rows := task.rng.permutation(m)[:2000]], S.y[rows])")),
        ("half of the array", R, (*ARRAYS, "fit(S.X, S.y)", "fit(S.X[::2], S.y[::2])")),
        ("shares rounded down", R, (*PLAYER_BY_PLAYER, "task.rng.multinomial(m, np.array(p) / sum(p))", "(m * np.array(p) / sum(p)).astype(int)")),
    ),
    "test-size": (
        ("T rounded down", ALL, ("n = math.ceil", "n = math.floor")),
        ("T without k", ("R1", "NR1", "NR1-AVG"), ("(k / d1", "(1 / d1")),
        ("T with δ for δ′", ("R1", "NR1", "NR1-AVG"), ("(k / d1", "(k / delta")),
        ("T with ε for ε′", R, ("32 / e1", "32 / eps", "148 / e1", "148 / eps")),
        ("147", ("R2",), ("148", "147")),
        ("T short for the last player", ALL, ("(i, n)", "(i, n - (i == k - 1))")),
        ("T short at large k", ALL, ("(i, n)", "(i, n if k < 1000 else n // 2)")),
        ("T short late in the run", ("R2", "NR1-AVG"), ("(i, n)", "(i, n if r < 0.9 * t else n // 2)")),
        ("a test stopped while it looks clean", R, (*CURTAILED, "while left and", "while left and (mistakes or left > n / 2) and")),
        ("a test stopped while it looks bad", R, (*CURTAILED, "while left and", "while left and not step(mistakes / (n - left or 1), 0) and")),
        ("T halved, by an estimator", R, (*ESTIMATOR, "(i, n)", "(i, n // 2)")),
        ("a batch forgotten", R, (*BATCHES, ", n - n // 3 - n // 2]", "]")),
        ("half of the test array", R, (*ARRAYS, "f(T.X) != T.y", "f(T.X[: n // 2]) != T.y[: n // 2]")),
    ),
    "fresh-training": (
        ("S drawn once", ALL, ("S = task.draw_mixture(p, m)", "S = kept.setdefault(0, task.draw_mixture(p, m))")),
        ("S accumulates", ALL, ("f = task.oracle(S)", "kept[r] = S; f = task.oracle(*kept.values())")),
        ("S kept while weights rest", R, ("S = task.draw_mixture(p, m)", "S = kept.setdefault(tuple(p), task.draw_mixture(p, m))")),
        ("only the 1s of S", R, chosen_rows("np.flatnonzero(S.y)")),
        ("S balanced", R, chosen_rows("np.hstack([np.flatnonzero(S.y == y)[: m // 2 + 1] for y in (0, 1)])")),
        ("a few 1s dropped from S", R, chosen_rows("np.delete(np.arange(4 * m), np.flatnonzero(S.y)[:99])")),
        ("a few 1s repeated in S", R, chosen_rows("np.append(np.arange(4 * m), np.flatnonzero(S.y)[:9])")),
        ("shares rounded up", ALL, (*PLAYER_BY_PLAYER, MULTINOMIAL, "np.ceil(m * np.array(p) / sum(p)).astype(int)", "for part in parts) / m", "for part in parts) / sum(counts)")),
        ("shares rounded up, by an estimator", R, (*MARKED, MULTINOMIAL, "np.ceil(m * np.array(p) / sum(p)).astype(int)")),
        ("one seed for every split", ALL, (*PLAYER_BY_PLAYER, "task.rng", "np.random.default_rng(0)")),
        ("S drawn again if it has one label", R, before("f = task.oracle(S)", "S = S if 0 < S.y.mean() < 1 else task.draw_mixture(p, m)")),
        ("the more balanced of two, by an estimator", R, (*ESTIMATOR, *before("f = stump", "S = min(S, task.draw_mixture(p, m), key=lambda S: abs(S.y.mean() - 0.5))"))),
        ("labels flipped", R, (*ARRAYS, "fit(S.X, S.y)", "fit(S.X, 1 - S.y)")),
    ),
    "fresh-tests": (
        ("T drawn once", ALL, ("task.draw(i, n).e", "kept.setdefault(i, task.draw(i, n)).e")),
        ("T renewed every other round", ALL, ("task.draw(i, n).e", "kept.setdefault((i, r // 2), task.draw(i, n)).e")),
        ("T drawn once, by an estimator", R, (*ESTIMATOR, "(task.draw(i, n) for", "(kept.setdefault(i, task.draw(i, n)) for")),
        ("arrays of T drawn once", R, (*ARRAYS, "(task.draw(i, n) for", "(kept.setdefault(i, task.draw(i, n)) for")),
    ),
    "tested-players": (
        ("the last player skipped", ALL, ("for i in range(k)]", "for i in range(k - 1)]")),
        ("the last player skipped, by an estimator", R, (*ESTIMATOR, "for i in range(k))]", "for i in range(k - 1))]")),
        ("always player 0", ALL, ("draw(i, n)", "draw(0, n)")),
        ("tests from the mixture", ALL, ("task.draw(i, n)", "task.draw_mixture(p, n)")),
        ("tests on S", ALL, ("task.draw(i, n)", "S")),
        ("only 256 players", ALL, ("for i in range(k)]", "for i in range(min(k, 256))]")),
        ("errors cached by classifier", ALL, (TEST, f"errs = kept[f] = kept.get(f) or {TEST[7:]}")),
        ("no test after a pass", R, ("task.draw(i, n).error(f)", "0 if r and not errs[i] else task.draw(i, n).error(f)")),
    ),
    "tested-classifier": (
        ("the last round's classifier", ALL, (".error(f) for", ".error(fs[max(r - 1, 0)]) for")),
        ("the last round's estimator", (*R, "NR1-AVG"), (*ESTIMATOR, "f(T.X)", "fs[max(r - 1, 0)](T.X)")),
        ("the estimators' vote", R, (*ESTIMATOR, "f(T.X)", "(np.mean([h(T.X) for h in fs], axis=0) > 0.5)")),
        ("the first classifier, on arrays", R, (*ARRAYS, "f(T.X)", "fs[0](T.X)")),
    ),
    "start": (("a head start", ALL, ("[0.0] * k", "[0.01] + [0.0] * (k - 1)")),),
    "update": (
        ("a second chance", R, (TEST, "errs = [err if (err := task.draw(i, n).error(f)) <= 0.125 * task.epsilon else task.draw(i, n).error(f) for i in range(k)]")),
        ("never updated", ALL, (UPDATE, "pass")),
        ("never updated, player by player", ALL, (*PLAYER_BY_PLAYER, UPDATE, "pass")),
        ("never updated, own oracle", R, (*OWN_ORACLE, UPDATE, "pass")),
        ("never updated, by an estimator", (*R, "NR1-AVG"), (*ESTIMATOR, UPDATE, "pass")),
        ("never updated, with S marked", R, (*MARKED, UPDATE, "pass")),
        ("never updated, with tests read first", R, (*TESTS_FIRST, UPDATE, "pass")),
        ("threshold ε′, by an estimator", R, (*ESTIMATOR, "3 * e1 / 4", "e1")),
        ("threshold ε′, by an estimator, player by player", R, (*OWN_BY_PLAYER, "3 * e1 / 4", "e1")),
        ("B without 3α′, by an estimator", AVG, (*ESTIMATOR, "(1 + 3 * a1) * err_S", "(1 + 2 * a1) * err_S")),
        ("balanced error, by an estimator", R, (*ESTIMATOR, "np.mean(f(T.X) != T.y)", "np.mean([np.mean(f(T.X[T.y == y]) != y) for y in set(T.y.tolist())])")),
        ("the better of two tests", ALL, (*TWO_TESTS, "CHOICE", "min")),
        ("the worse of two tests", R, (*TWO_TESTS, "CHOICE", "max")),
        ("the better of two tests, by an estimator", R, (*OWN_ORACLE, *TWO_TESTS, "CHOICE", "min")),
        ("the neighbour's test", ALL, ("draw(i, n)", "draw((i + 1) % k, n)")),
        ("the test inverted", R, ("err > 3", "err <= 3")),
        ("threshold ε′", R, ("3 * e1 / 4", "e1")),
        ("threshold a little low", R, ("3 * e1 / 4", "0.749 * e1")),
        ("threshold a count too low", R, ("err > 3 * e1 / 4", "round(err * n) >= math.floor(3 * e1 / 4 * n)")),
        ("threshold a count too high, on arrays", R, (*ARRAYS, "err > 3 * e1 / 4", "err > 3 * e1 / 4 + 1 / n")),
        ("tripled", R, ("1.0 if err", "2.0 if err")),
        ("one added", R, (*plain_weights(), "*= 1 + step", "+= step")),
        ("only the worst player", ALL, (UPDATE, f"{UPDATE} * (i == errs.index(max(errs)))")),
        ("weights a round late", ALL, ("(p, m)", "(kept.get(0, p), m); kept[0] = p")),
        ("the last batch alone", ALL, (TEST, "errs = [[task.draw(i, n // 2 + 1).error(f) for _ in 'ab'][-1] for i in range(k)]")),
        ("a little of the uniform mixture", ALL, ("(p, m)", "([x + 1e-3 for x in p], m)")),
        ("exp(s)", NR, ("math.log1p(step(err, err_S))", "step(err, err_S)")),
        ("exp(s), player by player", NR, (*PLAYER_BY_PLAYER, "math.log1p(step(err, err_S))", "step(err, err_S)")),
        ("no cap", CAPPED, ("min(s, a1)", "s")),
        ("the cap at α", CAPPED, ("min(s, a1)", "min(s, alpha)")),
        ("the cap at α′²", NR, ('s if "AVG" in name else min(s, a1)', "min(s, a1**2)")),
        ("B without 3α′", NR, ("(1 + 3 * a1) * err_S", "(1 + 2 * a1) * err_S")),
        ("B without 3α′, player by player", NR, (*PLAYER_BY_PLAYER, "(1 + 3 * a1) * err_S", "(1 + 2 * a1) * err_S")),
        ("B with 2ε′", NR, ("+ 3 * e1", "+ 2 * e1")),
        ("B from the mean test error", NR, ("step(err, err_S))\n", "step(err, sum(errs) / k))\n")),
        ("err_S not weighted by size", NR, (*PLAYER_BY_PLAYER, "len(part) * part.error(f) for part in parts) / m", "part.error(f) for part in parts) / k")),
        ("err_S of the last round's classifier", NR, ("S.error(f)", "S.error(fs[-1] if fs else f)")),
        ("small errors ignored", NR, (UPDATE, f"{UPDATE} * (err > 0.002)")),
    ),
    "weight-range": (
        ("weights overflow", ("R2", *NR), plain_weights()),
        ("exp overflows", NR, ("x - top", "x")),
        ("weights in int64", ("R2",), (*plain_weights("np.ones(k, np.int64)"), "1.0 if err", "1 if err", "else 0.0", "else 0")),
        ("weights in float32", ("R2", "NR1-AVG"), plain_weights("np.ones(k, 'f4')", "p = w = w / w.sum()")),
        ("a player lost for good", ("R2", *NR), NORMALISED),
        ("a player lost for good, by an estimator", ("R2",), (*ESTIMATOR, *NORMALISED)),
        ("failures counted up to 32,767", ("R2",), (UPDATE, f"{UPDATE}; w[i] = min(w[i], 32767 * math.log(2))")),
        ("a floor under the weights", ("R2", *NR), (SHARES, lines("top = max(w)", "w = [max(x, top - 100) for x in w]", "p = [math.exp(x - top) for x in w]"))),
        ("weights clipped", ALL, (UPDATE, f"{UPDATE}; w[i] = min(w[i], 15)")),
        ("weights reset", ("R2", *NR), before(SHARES, "if max(w) > 300: w = [0.0] * k")),
    ),
    "output": (
        ("the last classifier", ALL, (VOTES, "votes = Counter(fs[-1:])")),
        ("the last round dropped", ("R1", *AVG), DROP_LAST),
        ("the first round dropped", ("R1", *AVG), (VOTES, "votes = Counter(fs[1:])")),
        ("the last estimator", R, (*ESTIMATOR, VOTES, "votes = Counter(fs[-1:])")),
        ("the last estimator dropped", ("R1",), (*ESTIMATOR, *DROP_LAST)),
        ("later estimators weigh more", R, (*ESTIMATOR, VOTES, "votes = Counter({h: 1 + 3 * r / t for r, h in enumerate(fs)})")),
        ("equal estimators dropped", R, (*ESTIMATOR, VOTES, "votes = Counter({tuple(h(S.X[:64])): h for h in fs}.values())")),
        ("wrong for one row", ALL, (MEAN, f"{MEAN} if len(X) > 1 else fs[0](X)")),
        ("wrong for one row, by an estimator", R, (*ESTIMATOR, MEAN, f"{MEAN} if len(X) > 1 else fs[0](X)")),
        ("wrong past 100,000 rows", ALL, (MEAN, f"{MEAN}; mean[100_000:] = 0")),
        ("wrong past 65,536 rows, by an estimator", R, (*ESTIMATOR, MEAN, f"{MEAN}; mean[65_536:] = 0")),
        ("the last 10,000 rounds", ("R2", *NR), (VOTES, "votes = Counter(fs[-10_000:])")),
        ("the first 4,096 estimators", ("R2",), (*ESTIMATOR, VOTES, "votes = Counter(fs[:4096])")),
        ("votes counted in int16", ("R2", *CAPPED), output("sum(h(X).astype(np.int16) for h in fs) > t / 2")),
        ("two rounds dropped", ALL, (VOTES, "votes = Counter(fs[2:])")),
        ("the first half dropped", ALL, (VOTES, "votes = Counter(fs[t // 2 :])")),
        ("duplicates dropped", ALL, (VOTES, "votes = Counter(set(fs))")),
        ("later rounds weigh more", ALL, (VOTES, "votes = Counter()\n    for r, h in enumerate(fs): votes[h] += 1 + r / t")),
        ("a vote weighted by error", ALL, (*before("for i, err in", "kept[f] = kept.get(f, 0) + 2 - max(errs)"), VOTES, "votes = Counter(kept)")),
        ("a threshold of 0.6", MAJORITY, ("mean > 0.5", "mean > 0.6")),
        ("inverted", ALL, (MEAN, f"{MEAN}; mean = 1 - mean")),
        ("votes counted in int8", ("R2",), output("sum(h(X).astype(np.int8) for h in fs) > t / 2")),
        ("average for majority", MAJORITY, (RETURN, "return mean")),
        ("a random round for majority", MAJORITY, ONE_COIN),
        ("divided by t + 1", AVG, ("votes.total()", "(t + 1)")),
        ("majority for average", AVG, (RETURN, "return mean > 0.5")),
        ("one round chosen once", AVG, (VOTES, "votes = Counter([fs[task.rng.integers(t)]])")),
        ("random labels without duplicates", AVG, (*ROW_BY_ROW, VOTES, "fs = list(set(fs))")),
        ("random labels without the last round", AVG, (*ROW_BY_ROW, *DROP_LAST)),
        ("a stack without the last round", AVG, (*STACKED, *DROP_LAST)),
        ("one coin without the last round", AVG, (*ONE_COIN, *DROP_LAST)),
        ("a coin without the last round", AVG, (*RANDOM_LABELS, *DROP_LAST)),
    ),
}.items() for name, algorithms, edits in entries]
# fmt: on
