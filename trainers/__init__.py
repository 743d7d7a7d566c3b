"""The commands: flags in, library calls, text out."""
