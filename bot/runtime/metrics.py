"""What this process counts for Prometheus."""

from prometheus_client import Counter, Histogram

attempts = Counter("jibiki_job_attempts", "Attempts at jobs, by how they ended.", ["job", "result"])
job_seconds = Histogram(
    "jibiki_job_seconds", "How long a successful attempt took.", ["job"], buckets=(0.5, 1, 2, 5, 10, 20, 60, 300)
)
takeovers = Counter("jibiki_jobs_taken_over", "Jobs that were found abandoned and started again.")
