"""Matched pairs: a refused case beside a like one that was approved. They are files to read, and never evidence."""
