"""The stages of a funnel."""
