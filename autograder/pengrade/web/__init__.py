"""The TA's page: a local Flask application over one gradebook."""
