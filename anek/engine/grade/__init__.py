"""Turns a transcript into verdicts and scores."""

from anek.engine.grade.grader import Grader

__all__ = ["Grader"]
