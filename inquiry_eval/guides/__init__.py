"""What a guide is, and the nine guides of the paper."""
