"""The only truth: tables, migrations and the change log that the indexes follow."""
