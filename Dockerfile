FROM python:3.11-slim AS build
COPY . /source
# Extras to install, as in: docker build --build-arg EXTRAS=postgres,semantic .
ARG EXTRAS=postgres
RUN python -m venv /opt/memwarden \
    && /opt/memwarden/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[$EXTRAS]"

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home memwarden \
    && install -d -o memwarden -g memwarden -m 0700 /data
COPY --from=build /opt/memwarden /opt/memwarden
# Variables, not flags, so that a command run in the container finds the gateway and its admin.key.
ENV PATH=/opt/memwarden/bin:$PATH \
    MGP_DATA_DIR=/data \
    MGP_GATEWAY_HOST=0.0.0.0 \
    MGP_GATEWAY_PORT=8080 \
    MGP_GATEWAY_AUTH_MODE=api_key \
    MGP_GATEWAY_LOG_FORMAT=json
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client, os; probe = http.client.HTTPConnection('127.0.0.1', int(os.environ['MGP_GATEWAY_PORT'])); probe.request('GET', '/readyz'); raise SystemExit(probe.getresponse().status != 200)"]
ENTRYPOINT ["memwarden"]
CMD ["serve"]
