"""One HTML page about a project, fit to be shared: names, sizes and hashes, never prompts or knowledge."""
