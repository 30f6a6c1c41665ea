"""The lessons of the Learn page: each a question, a control or two, a live picture and a takeaway."""
