FROM python:3.13-slim-trixie AS build
WORKDIR /source
COPY . .
# Chroma asks for the Kubernetes client, and imports it only in its distributed server.
RUN python -m venv /opt/jibiki \
    && /opt/jibiki/bin/pip install --no-cache-dir --constraint constraints.txt . \
    && /opt/jibiki/bin/pip uninstall --yes kubernetes
WORKDIR /
RUN JIBIKI_MODEL_DIR=/opt/models /opt/jibiki/bin/jibiki models

FROM python:3.13-slim-trixie
# Debian drops old versions, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates git openssh-client tesseract-ocr tesseract-ocr-jpn tesseract-ocr-jpn-vert \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home jibiki \
    && install -d -o jibiki -g jibiki /config /data
COPY --from=build /opt/jibiki /opt/jibiki
COPY --from=build --chown=jibiki:jibiki /opt/models /opt/models
ENV PATH=/opt/jibiki/bin:$PATH \
    JIBIKI_MODEL_DIR=/opt/models \
    JIBIKI_DATA_DIR=/data \
    JIBIKI_HTTP=0.0.0.0:8080
USER 10001
# Mount the folder that holds jibiki.toml and the documents here.
WORKDIR /config
VOLUME /data
EXPOSE 8080
# http.client, because it ignores HTTP_PROXY. A first sync can take minutes.
HEALTHCHECK --start-period=10m CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080, timeout=5); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["jibiki"]
CMD ["run"]
