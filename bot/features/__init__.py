"""One folder for each thing that Jibiki does. docs/architecture.md says what a folder may hold."""
