"""Labels for Thoughts: by rules, or by a judge."""
