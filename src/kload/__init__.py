"""kload's interface is its command line. Every module in this package is private and may change."""

__version__ = "0.2.0"
__all__ = ["__version__"]


def _on_first_use(package: str, *modules: str) -> object:
    """A package's `__getattr__`, by which a hook call loads `package.module` only if it comes to use it."""

    def load(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return __import__(f"{package}.{name}", fromlist=["__name__"])

    return load
