"""Every measured figure, beside its peers: `python -m benchmarks`."""
