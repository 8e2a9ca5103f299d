"""`mpptgen hil`: a board in the simulator's loop, compared tick by tick with the host build."""
