"""The roles of a map's columns: what was counted or measured, where, and when."""
