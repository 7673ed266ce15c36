"""Find sites along sequence with any model, and say how surprising each is."""
