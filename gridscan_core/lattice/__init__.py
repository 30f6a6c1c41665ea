"""Lattices: is there a region whose cells come from another distribution, and where?"""
