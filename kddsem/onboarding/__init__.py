"""Learns an unknown export format from samples, and proves the result sound."""
