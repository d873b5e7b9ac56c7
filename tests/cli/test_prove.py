import json
import os
import random
import resource
import subprocess
import sys

import pytest
import z3


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["1 + x ≤ e^x"], 0, "proved"),
        (["-log(x) <= 1/x - 1", "--assume", "x > 0"], 0, "proved"),
        (["n^2 >= n", "--integer", "n"], 0, "proved"),
        (["n^2 >= n"], 1, "false at n = 1/2"),
        (["log(x) <= x/e", "--assume", "x > 0"], 0, "proved: log(x) <= x/E, given x > 0"),
        (["log(x) <= x/e", "--assume", "x > 0, e > 0"], 1, "e = "),
        (["log(x) < x"], 3, "log(x) is undefined"),
        (["tanh(x) <= x", "--assume", "x >= 0", "--explain"], 0, "by its derivative in x"),
    ],
)
def test_one_claim(pacproof, arguments, status, said):
    outcome = pacproof("prove", *arguments, "--seconds", 60)
    assert outcome.status == status
    assert said in outcome.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either one claim"),
        (["x > 0", "--file", "claims.jsonl"], "either one claim"),
        (["--file", "claims.jsonl", "--assume", "x > 0"], "for one claim"),
        (["--file", "missing.jsonl"], "cannot read missing.jsonl"),
        (["x > > 0"], "column 5"),
        (["x > 0", "--seconds", "0"], "time limit"),
        (["x > 0", "--smt", __file__], "left as it is"),
    ],
)
def test_bad_input(pacproof, arguments, cause):
    outcome = pacproof("prove", *arguments)
    assert outcome.status == 2
    assert cause in outcome.err


def written(tmp_path, claims):
    path = tmp_path / "claims.jsonl"
    path.write_text("".join(json.dumps(claim) + "\n" for claim in claims))
    return path


def test_a_file_gives_its_results_in_order(pacproof, tmp_path):
    claims = [{"id": n, "claim": f"x*(1 - x) < {n}/8", "assume": ["x >= 0"], "true": None} for n in range(2, 12)]
    outcome = pacproof("prove", "--file", written(tmp_path, claims), "--json", "--seconds", 60)
    assert outcome.status == 1
    assert [(result["id"], result["verdict"], result["witness"]) for result in outcome.json["results"]] == [
        (2, "refuted", {"x": "1/2"}),
        *((n, "proved", {}) for n in range(3, 12)),
    ]


def test_a_slip_in_one_claim_does_not_cost_the_others(pacproof, tmp_path):
    outcome = pacproof("prove", "--file", written(tmp_path, [{"claim": "2 > 1"}, {"claim": "2 >"}]), "--json")
    assert outcome.status == outcome.json["exit"] == 2
    assert "line 2: column 4" in outcome.err
    assert [result["verdict"] for result in outcome.json["results"]] == ["proved", "unknown"]


def test_obligations_are_written_as_smt_lib(pacproof, tmp_path):
    claims = written(tmp_path, [{"claim": "a^2 + b^2 >= a*b"}, {"claim": "exp(x) > x"}])
    assert pacproof("prove", "--file", claims, "--smt", tmp_path / "steps.smt2", "--seconds", 60).status == 0
    context = z3.Context()
    assert z3.Z3_eval_smtlib2_string(context.ref(), (tmp_path / "steps.smt2").read_text()).split() == ["unsat"] * 2


def test_input_past_the_limits_is_refused_under_caps_on_memory_and_time(tmp_path):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    absurd = ["9**9**9**9 > 1", "(" * 4000 + "1 > 0", "cosh(" * 35 + "x" + ")" * 35 + " > 0", "1" * 10**6 + " > 0"]
    for path, count in ((written(tmp_path, [{"claim": claim} for claim in [*absurd, "1 > 0"]]), 4), ("/dev/zero", 1)):
        line = [sys.executable, "-m", "pacproof.cli.main", "prove", "--file", path]
        ended = subprocess.run(line, preexec_fn=capped, capture_output=True, text=True, check=False)
        assert (ended.returncode, ended.stderr.count("error: ")) == (2, count)


def test_each_result_says_how_it_was_read(pacproof):
    (result,) = pacproof("prove", "2ⁿ <= 2n, n >= 1", "--integer", "n", "--json").json["results"]
    assert (result["verdict"], result["read_as"]) == ("refuted", "2**n <= 2*n, given n >= 1 and n integer")


def subset_sum():
    """Linear, with coefficients on which z3 counts no steps."""
    rng, names = random.Random(1), [f"n{number}" for number in range(20)]
    rows = [[rng.randrange(10**28, 10**29) for _ in names] for _ in range(8)]
    sums = [" + ".join(map("{}*{}".format, row, names)) + f" == {sum(row[::2])}" for row in rows]
    return [{"claim": "n0 + n1 >= 2", "assume": [*(f"0 <= {n} <= 1" for n in names), *sums], "integer": names}]


def test_a_stuck_linear_problem_ends_with_no_wrong_verdict(pacproof, tmp_path):
    assert pacproof("prove", "--file", written(tmp_path, subset_sum()), "--seconds", 0.5).status in (1, 3)


def test_a_solver_that_cannot_start_is_a_set_up_error(tmp_path):
    (tmp_path / "z3.py").write_text("raise ImportError('libz3 is missing')")
    command = [sys.executable, "-m", "pacproof.cli.main", "prove", "a^2 + 3*b^2 >= 3*a*b"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 2 and "libz3 is missing" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "proved", "refuted", "exact"),
    [
        (["exp(-c/32) <= 1/100", "--least", "c"], "64*log(2) + 64*log(5)", "147.36", True),
        (["exp(-c/32) <= 1/100", "--least", "c", "--integer", "c"], "148", "147", True),
        (["KL(p, q) >= c(p - q)^2", "--greatest", "c", "--assume", "0 < p < 1, 0 < q < 1"], "2", "2.0001", True),
        (["-log(x) <= c/x", "--least", "c", "--assume", "x > 0"], "exp(-1)", "0.36787", True),
        (["exp(-n/2) <= d for 0 < d < 1, n >= c*log(1/d)", "--least", "c"], "2", "1.9999", True),
        (["x^2 - x > c", "--greatest", "c"], "-0.25001", "-0.25", False),  # there is no greatest
        (["c^2 >= 4", "--least", "c", "--assume", "c >= 0"], "2", "1.9999", True),
    ],
)
def test_the_best_constant_of_a_claim(pacproof, arguments, proved, refuted, exact):
    outcome = pacproof("tighten", *arguments, "--seconds", 60, "--json")
    (found,) = json.loads(outcome.out)["constants"]
    assert (outcome.status, found["proved"], found["refuted"], found["exact"]) == (0, proved, refuted, exact)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["x >= c", "--greatest", "c"], 3, "no value of c"),
        (["x^2 >= c", "--least", "c"], 3, "refuted at no value below"),
        (["c^2 >= 4", "--least", "c"], 3, "only local"),
        (["exp(-c)*c^2 <= 1/100", "--least", "c", "--assume", "c >= 0"], 3, "only local"),
        (["c! >= 2^c", "--least", "c", "--integer", "c", "--assume", "c >= 0"], 3, "only local"),
        (["sin(c) <= 0", "--greatest", "c"], 3, "only local"),
        (["x^2 >= c", "--least", "d"], 2, "not a variable"),
        (["x^2 >= c"], 2, "--least or --greatest"),
        (["1/2c <= 1", "--least", "c"], 2, "two ways"),
    ],
)
def test_a_claim_with_no_best_constant(pacproof, arguments, status, said):
    outcome = pacproof("tighten", *arguments)
    assert outcome.status == status and said in outcome.out + outcome.err
