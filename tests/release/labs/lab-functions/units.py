def to_kilograms(grams):
    return grams / 1000
