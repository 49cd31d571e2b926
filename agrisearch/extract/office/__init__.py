"""PDF, Word and Excel files, read in a child process."""
