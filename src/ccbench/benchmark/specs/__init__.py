"""What each kind of job is told. The plan imports these, so they import nothing heavy."""
