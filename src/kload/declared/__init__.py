"""Knowledge that an agent or skill declares in `knowledge_files`."""
