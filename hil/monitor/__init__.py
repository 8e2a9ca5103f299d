"""`mpptgen monitor`: watch, set, calibrate, trace and capture a running board."""
