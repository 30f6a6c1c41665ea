"""How far a set of observations stands out from the rest."""
