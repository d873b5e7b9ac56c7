"""Anyone's learner, against scripted players and a scripted oracle."""
