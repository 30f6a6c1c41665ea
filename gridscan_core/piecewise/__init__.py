"""The plain steps and kinks of a series, fitted with its noise so that neither passes for the other."""
