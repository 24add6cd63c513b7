"""Release, grade and review Otter notebook homeworks. docs/architecture.md maps the folders."""

__version__ = "0.1.0"
