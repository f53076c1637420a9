"""The store: what is too large or too old for an object."""
