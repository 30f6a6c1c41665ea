"""Streams: has the distribution of the rows changed over time, and where?"""
