"""Lists the packages, so that a new folder needs no entry. All else is in pyproject.toml."""

from setuptools import find_packages, setup

# Found where they lie, since a clone on Windows may lack the links to them under src/.
BESIDE = find_packages(".", include=["expectations*", "flows*", "reports*", "sql*"])

setup(packages=sorted({*find_packages("src"), *(f"empath_audit.{name}" for name in BESIDE)}))
