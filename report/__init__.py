"""One `Report`, as text, JSON, JUnit and HTML."""
