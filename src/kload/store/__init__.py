"""Our own files: where they live, atomic writes, locks and the parse cache."""
