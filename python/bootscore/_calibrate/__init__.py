"""Calibrate: from draws to the one distribution that every answer reads."""
