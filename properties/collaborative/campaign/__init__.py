"""Full runs on real players."""
