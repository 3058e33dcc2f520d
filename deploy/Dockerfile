# From the repository's root: docker build -f deploy/Dockerfile -t glyphnas .
# torch's wheels bring CUDA's libraries, so the host needs only NVIDIA's driver and container toolkit.
FROM python:3.14-slim

# KubeRay's health probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /source/
COPY glyphnas /source/glyphnas
RUN pip install --no-cache-dir /source && useradd --create-home --uid 1000 ray

USER ray
WORKDIR /home/ray
# Ray will not start without a token: set RAY_AUTH_TOKEN, or mount one at ~/.ray/auth_token.
ENV RAY_AUTH_MODE=token \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/
# This file keeps Ray from asking cloud metadata addresses where it runs.
RUN echo "provider: {type: local}" > ray_bootstrap_config.yaml

CMD ["glyphnas", "--help"]
