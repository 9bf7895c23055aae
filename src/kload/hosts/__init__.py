"""One folder per host, and the code that several of them share."""
