"""Today's rules, run over past sessions or commits by the code that delivers. Only caches are written."""
