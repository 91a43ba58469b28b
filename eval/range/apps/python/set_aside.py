"""Whoever develops the search must not read this file. Its entries are like those of apps.py."""

SET_ASIDE = {}
