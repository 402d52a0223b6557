"""Times kddsem against its peers, and checks that their answers agree. Run `python -m benchmarks --help`."""
