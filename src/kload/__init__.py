"""kload's interface is its command line. Every module in this package is private and may change."""

__version__ = "0.1.0"
__all__ = ["__version__"]
