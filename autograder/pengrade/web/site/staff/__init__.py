"""The staff's pages that only the course site has."""
