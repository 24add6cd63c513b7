"""The judge: it holds the tests, and runs them against values and handles from a worker."""
