"""A support vector machine and its grid search. Nothing here knows about DNA."""
