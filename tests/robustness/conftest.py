import sys

# These tests fork, and limit their children by means that only Linux has.
collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]
