"""Minimum subgraphs: distances in, edges out."""
