"""Performance, calibration, fairness and agreement statistics, with bootstrap confidence intervals."""
