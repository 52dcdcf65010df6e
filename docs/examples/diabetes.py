"""Does a model on ten features beat one on body mass index alone?

The data are scikit-learn's copy of the diabetes study of Efron, Hastie, Johnstone and Tibshirani
(2004). Pass a file name, such as `plots.png`, to save the plots too.
"""

import sys

import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bootscore as bs

X, target = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
progressed = target > target.median()
X_train, X_test, y_train, y_test = train_test_split(
    X, progressed, test_size=0.3, random_state=0, stratify=progressed
)
model = make_pipeline(StandardScaler(), LogisticRegression())


def risks(features):
    return model.fit(X_train[features], y_train).predict_proba(X_test[features])[:, 1]


df = pd.DataFrame(
    {"progressed": y_test, "bmi_model": risks(["bmi"]), "ten_model": risks(X.columns)}
)

print("How sure is each AUC?\n")
for name in ("bmi_model", "ten_model"):
    print(df.resample.auc_ci("progressed", name, seed=0), end="\n\n")

print("Is the larger model better?\n")
comparison = df.resample.compare("progressed", "ten_model", "bmi_model", seed=0)
print(comparison)

print("\nDid it learn anything? Refitted on 100 shuffles of all 442 outcomes:\n")
folds = StratifiedKFold(5, shuffle=True, random_state=0)
score, null, p_value = bs.permutation_test_score(
    model, X, progressed, cv=folds, scoring="roc_auc", n_permutations=100, random_state=0
)
print(
    f"AUC {score:.3f}; shuffled, mean {null.mean():.3f} and largest {null.max():.3f}; p = "
    f"{p_value:.4f}"
)

if len(sys.argv) > 1:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, 3, figsize=(13.5, 4), layout="constrained")
    df.resample.curve("progressed", ["ten_model", "bmi_model"], seed=0).plot(axes[0])
    comparison.plot(axes[1], kind="paired")
    comparison.plot(axes[2])
    figure.savefig(sys.argv[1], dpi=80)
