"""What a trained model is: a few forms that score windows of sequence, and their one file format."""
