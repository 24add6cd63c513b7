"""The work of `pengrade export`: grades and feedback in the forms that an LMS takes back."""
