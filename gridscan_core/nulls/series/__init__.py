"""What an ordinary series looks like: its clock, scale, cycles, memory, spread and tails."""
