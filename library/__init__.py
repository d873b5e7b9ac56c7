"""General results and well-known algorithms, each proved. Nothing is imported here, so a result costs only its own."""
