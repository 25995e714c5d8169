"""Every feature through every interface, cold and warm, at the usual size and at ten times that."""
