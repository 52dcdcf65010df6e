"""An LLM leaderboard from a long table: a row for each model, question and sampled answer."""

import numpy as np
import pandas as pd
from scipy.special import expit

import bootscore as bs

# Simulated results. Four questions share each passage, and each is answered three times.
rng = np.random.default_rng(0)
skill = {"prod": 0.6, "small": 0.1, "tuned": 0.9, "large": 1.0}
levels = {"model": skill, "task": ["maths", "reading"], "question": range(400), "sample": range(3)}
results = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
results["passage"] = results.question // 4
ease = rng.normal(size=100)[results.passage] + rng.normal(size=400)[results.question]
results["correct"] = rng.random(len(results)) < expit(results.model.map(skill) + ease)

scores = bs.Long("correct", model="model", item=["task", "question"], samples=True)
design = {"metric": "mean_score", "data": results, "cluster": "passage", "seed": 0}

board = bs.ci(y_pred=scores, **design)
print(board.ranking().to_string(index=False), end="\n\n")
print(board.best(), end="\n\n")

against_prod = bs.compare(a=scores, b="prod", by="task", simultaneous=True, **design)
print(against_prod, end="\n\n")
for model in list(skill)[1:]:
    own = against_prod[[row.names[0] == model for row in against_prod]]
    print(f"{model} against prod, with a margin of two points on every task: {own.verdict(0.02)}")
