"""Telling from the folds so far that a trial will not beat the leader."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from lalite.search.trial import Outcome

BLOCKS = 20
RISK = 0.05  # a trial is dropped when its chance of still winning is below this
NO_EVIDENCE = np.empty(0)


def block_means(row_scores: np.ndarray | None, groups: np.ndarray | None) -> np.ndarray:
    """A fold's row scores, summed up in blocks that are independent of each other.

    A group's rows are not independent, so they stay in one block.
    """
    if row_scores is None:
        return NO_EVIDENCE
    units = np.arange(len(row_scores)) if groups is None else pd.factorize(groups)[0]
    sums = np.bincount(units % BLOCKS, row_scores)
    return sums * len(sums) / len(row_scores)


def paired_difference(scores: Sequence[float], leader: Outcome) -> float:
    """How far ahead of the leader a trial is, on the folds that it has done."""
    return float(np.mean(np.subtract(scores, leader.fold_scores[: len(scores)])))


def is_beaten(scores: Sequence[float], evidence: Sequence[np.ndarray], leader: Outcome) -> bool:
    """Whether the folds that are left are very unlikely to make up what the trial has lost."""
    done, folds = len(scores), len(leader.fold_scores)
    if done >= folds or (behind := paired_difference(scores, leader)) >= 0:
        return False
    # How much the difference varies from fold to fold shows both between the folds and, with far
    # more degrees of freedom, between the blocks of each.
    gaps = np.subtract(scores, leader.fold_scores[:done])
    squares, freedom = float(np.sum((gaps - behind) ** 2)), done - 1
    for ours, theirs in zip(evidence, leader.evidence, strict=False):
        if len(ours) == len(theirs) > 1:
            squares, freedom = squares + float(np.var(ours - theirs)), freedom + len(ours) - 1
    if freedom == 0:
        return False
    # The folds that are done are no longer in doubt.
    doubt = math.sqrt(squares / freedom * (1 / done - 1 / folds))
    return doubt == 0 or bool(stdtr(freedom, behind / doubt) < RISK)
