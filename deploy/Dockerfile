# From the repository's root: docker build -f deploy/Dockerfile -t factwire .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/factwire && /opt/factwire/bin/pip install --no-cache-dir /source
RUN cp -r "$(/opt/factwire/bin/python -c 'from ontology.language import locate_model; print(locate_model())')" /opt/model \
    && chmod -R a+rX /opt/model

FROM python:3.12-slim
COPY --from=build /opt /opt
RUN useradd --system --uid 10001 --user-group factwire \
    && install -d -o factwire -g factwire -m 700 /data /backups
ENV PATH=/opt/factwire/bin:$PATH \
    XDG_CACHE_HOME=/tmp/cache \
    FACTWIRE_HOME=/data \
    FACTWIRE_MODEL=/opt/model \
    FACTWIRE_HOST=0.0.0.0
USER 10001:10001
VOLUME /data
EXPOSE 7878
HEALTHCHECK --start-period=60s --timeout=10s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:7878/healthz')"]
ENTRYPOINT ["factwire"]
CMD ["serve"]
