"""The processes that grade on this machine. docs/architecture.md draws them."""
