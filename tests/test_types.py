"""Type checkers see what each verb returns."""

from mypy import api as mypy

from support import ROOT

PROGRAM = """
from typing import assert_type
import numpy as np
import bootscore as bs

y, a, b = np.zeros(3), np.zeros(3), [0.1, 0.2, 0.3]
assert_type(bs.auc_ci(y, a).low, float)
assert_type(bs.auc_ci("y", "a", data={}, cluster="id", seed=0), bs.Estimate)
assert_type(bs.auc_ci(y, a, by=y)[0].low, float)
assert_type(bs.auc_ci("y", ["a", "b"], data={}), bs.Report[bs.Estimate])
assert_type(bs.auc_ci(y, {"a": a}), bs.Report[bs.Estimate])
assert_type(bs.ci(["cat"], ["dog"], "accuracy"), bs.Estimate)
assert_type(bs.ci(y, a, ["auc", "brier"]), bs.Report[bs.Estimate])
assert_type(bs.ci(bs.Survival(y, y, horizon=2.0), a), bs.Estimate)
assert_type(bs.ci(bs.Survival(y, y, horizon=[2.0, 3.0]), a), bs.Report[bs.Estimate])
assert_type(bs.compare(y, a, b).a.low, float)
assert_type(bs.compare(y, {"a": a, "b": b}), bs.Report[bs.Comparison])
assert_type(bs.compare(y, a, between=y), bs.Report[bs.Comparison])
assert_type(bs.curve(y, a), bs.Band)
assert_type(bs.curve(y, a, by=y), bs.Report[bs.Band])
assert_type(bs.permutation_test(y, a).p_value, float)
assert_type(bs.permutation_test(y, a, by=y), bs.Report[bs.PermutationResult])
"""


def test_the_verbs_return_precise_types(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    options = [f"--config-file={ROOT / 'pyproject.toml'}", "--follow-imports=silent"]
    report, errors, status = mypy.run([*options, f"--cache-dir={tmp_path}", str(program)])
    assert status == 0, report + errors
