"""Fairlearn's MetricFrame on the same groups as the audit: four rates for people and for the model, no intervals."""

import sys
from itertools import combinations

import pandas as pd
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from sklearn.metrics import accuracy_score

RATES = {"selection": selection_rate, "tpr": true_positive_rate, "fpr": false_positive_rate, "accuracy": accuracy_score}

log, *attributes = sys.argv[1:]
frame = pd.read_parquet(log, columns=[*attributes, "human", "model", "outcome"])
for subject in ("human", "model"):
    for names in [*combinations(attributes, 1), *combinations(attributes, 2)]:
        groups = frame[list(names)]
        print(
            MetricFrame(
                metrics=RATES, y_true=frame["outcome"], y_pred=frame[subject], sensitive_features=groups
            ).by_group
        )
