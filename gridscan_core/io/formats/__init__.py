"""The first stage: bytes -> a sheet of text, a typed frame, or pixels. It knows formats, and no meanings."""
