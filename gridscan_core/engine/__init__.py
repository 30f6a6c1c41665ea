"""What every analysis shares: calibrating a search by resampling, and selecting several findings."""
