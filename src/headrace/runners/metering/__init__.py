"""Measures an attempt's peak memory and processor time from inside its container."""
