"""From a result to its verdict, figures, tables, report and script."""
