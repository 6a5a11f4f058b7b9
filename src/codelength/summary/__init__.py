"""Mergeable summaries of data."""

from codelength.summary.summary import Summary

__all__ = ["Summary"]
