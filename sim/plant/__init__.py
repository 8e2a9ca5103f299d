"""The simulated panel, converter, sensors and battery, set up for the kernels of `physics/`."""
