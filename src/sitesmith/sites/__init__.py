"""Learn a transcription factor from its known sites."""
