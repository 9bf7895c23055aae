"""Reading and writing files, and kload's own state: where it lives, its JSON, and the parse cache."""
