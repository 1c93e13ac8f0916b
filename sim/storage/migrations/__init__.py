"""Everything that is needed only for the saved runs and results of earlier releases."""
