"""Worker processes, background jobs, and the threads of BLAS."""
