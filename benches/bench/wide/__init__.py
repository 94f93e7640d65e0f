"""Every operation of Satchel, timed as a drive grows."""
