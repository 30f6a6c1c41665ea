"""Results in, Plotly figures out. `style` holds the colours and what each one means."""
