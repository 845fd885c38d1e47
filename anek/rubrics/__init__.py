"""Rubrics: what the judge scores, as data."""

from anek.rubrics.loading import RubricFile, load_builtin_rubrics, load_rubrics
from anek.rubrics.model import Criterion, Rubric, Scale
