"""Aequitas on the same groups as the audit, for people and for the model. It runs in its own environment."""

import sys
from itertools import combinations

import pandas as pd
from aequitas.bias import Bias
from aequitas.group import Group

log, *attributes = sys.argv[1:]
columns = [*attributes, "human", "model", "outcome"]
frame = pd.read_csv(log, usecols=columns) if log.endswith(".csv") else pd.read_parquet(log, columns=columns)
for first, second in list(combinations(attributes, 2)):
    attributes.append(f"{first} & {second}")
    frame[attributes[-1]] = frame[first] + " & " + frame[second]
for subject in ("human", "model"):
    crosstabs, _ = Group().get_crosstabs(frame, attr_cols=attributes, score_col=subject, label_col="outcome")
    print(len(Bias().get_disparity_major_group(crosstabs, original_df=frame)))
