"""What a table shows of its study: where the samples are, and which values belong together."""
