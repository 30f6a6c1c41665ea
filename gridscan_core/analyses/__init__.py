"""The recommended analyses. Each joins a null model, candidates and scores by means of the engine."""
