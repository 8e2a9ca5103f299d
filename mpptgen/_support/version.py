"""The release's number, below every layer that prints it."""

VERSION = "0.2.0"
