"""Results as files to share: tables, maps, graphs, a report, and the code that repeats them."""
