"""Cleansing projects."""
