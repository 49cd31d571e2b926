"""Looking after a workspace: backups, exports and the console's secret."""
