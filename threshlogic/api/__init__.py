"""The library's verbs, a file for each."""
