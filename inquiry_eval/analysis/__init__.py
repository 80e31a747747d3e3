"""Labels and diagnoses episodes from their stored steps, with no model call."""
