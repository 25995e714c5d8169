"""Gathers evidence and concludes nothing."""

import os

# Here, because every use of Jibiki imports this first, and ONNX Runtime reports to Microsoft unless it is told not to
# before it loads. Tracing would send every question to LangSmith.
os.environ.update(
    ANONYMIZED_TELEMETRY="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    LANGCHAIN_TRACING_V2="false",
    LANGSMITH_TRACING="false",
    LANGSMITH_TRACING_V2="false",
    ORT_DISABLE_TELEMETRY="1",
)
