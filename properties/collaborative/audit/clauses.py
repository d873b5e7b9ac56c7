"""What the proofs oblige an implementation to do, and which of the spec's assumptions each obligation stands for."""

from pacproof.properties.audit import evidence
from pacproof.properties.audit.evidence import Clause

INTERFACE = Clause(evidence.INTERFACE.name, "calls the task as documented and returns a classifier")
COMPLETES = evidence.COMPLETES
ROUNDS = Clause("rounds", "runs at least t rounds", ("rounds",), is_size=True)
TRAINING_SIZE = Clause("training-size", "draws a large enough S", ("training-size",), is_size=True)
FRESH_TRAINING = Clause("fresh-training", "trains on fresh examples, as they were drawn", ("fresh-training",))
ORACLE = Clause("oracle", "takes each classifier from the oracle", ("from-class", "consistent", "near-minimiser"))
TEST_SIZE = Clause("test-size", "draws a large enough T_i", ("test-size",), is_size=True)
FRESH_TESTS = Clause("fresh-tests", "tests on examples that it has not used before", ("fresh-tests",))
TESTED_PLAYERS = Clause("tested-players", "tests every player on that player's examples", ("fresh-tests",))
TESTED_CLASSIFIER = Clause("tested-classifier", "tests the round's own classifier", ("fresh-tests",))
START = Clause("start", "starts with equal weights", ("start",))
UPDATE = Clause(
    "update",
    "draws S by weights that follow the update rule",
    ("step", "update", "mixture"),
    needs=(TESTED_PLAYERS, TESTED_CLASSIFIER),
)
WEIGHT_RANGE = Clause(
    "weight-range", "keeps its weights through a long lopsided run", ("update", "mixture"), (UPDATE, *UPDATE.needs)
)
OUTPUT = Clause("output", "combines the classifiers of all its rounds", ("majority", "average"))

CLAUSES = {
    clause.name: clause
    for clause in (
        INTERFACE, COMPLETES, ROUNDS, TRAINING_SIZE, FRESH_TRAINING, ORACLE, TEST_SIZE, FRESH_TESTS, TESTED_PLAYERS,
        TESTED_CLASSIFIER, START, UPDATE, WEIGHT_RANGE, OUTPUT,
    )
}  # fmt: skip
