import hashlib


def digest(value):
    return hashlib.md5(str(value).encode()).hexdigest()


def within(value, target, tolerance=0.01):
    return isinstance(value, int | float) and abs(value - target) <= tolerance
