"""Builds the services, loads the settings and finds the features."""
