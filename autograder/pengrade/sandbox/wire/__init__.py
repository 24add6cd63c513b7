"""What crosses between the judge and a worker. Both sides import this; it imports neither."""
