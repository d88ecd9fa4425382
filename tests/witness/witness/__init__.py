"""An arena on MuJoCo's physics, which meets botfield only as devices do.

It was written from botfield's manual and shares no code with it, so that it can tell whether the
simulator is right. Units are metres, seconds, kilograms, radians, volts and amperes.
"""
