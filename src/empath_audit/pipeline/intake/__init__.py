"""Finds what is new in the sources, stages it, and adds it to the warehouse."""

from empath_audit.pipeline.intake.loading import load, refuse_unfit_settings, require_keys
from empath_audit.pipeline.intake.stock import preview

__all__ = ["load", "preview", "refuse_unfit_settings", "require_keys"]
