"""Looking for proofs and witnesses. It may guess and round freely, since the kernel checks all that it finds."""
