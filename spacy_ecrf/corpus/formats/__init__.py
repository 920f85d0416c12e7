"""One reader for each file format. Each returns a Dataset that has yet to be tidied."""
