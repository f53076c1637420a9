# docker build --build-arg RUNNER=<the chart's runner image> -t localhost/headrace-examples/instruments:1 .
# Behind a TLS-inspecting proxy, pass its CA bundle as the build secret `ca`; it stays out of the image.
ARG RUNNER
FROM ${RUNNER}
USER root
RUN --mount=type=secret,id=ca \
    if [ -s /run/secrets/ca ]; then \
      cat /etc/ssl/certs/ca-certificates.crt /run/secrets/ca >/tmp/ca.crt && export PIP_CERT=/tmp/ca.crt; fi \
 && /opt/venv/bin/python -m pip install --no-cache-dir --disable-pip-version-check allotropy==0.1.150 \
 && rm -f /tmp/ca.crt
USER 185:185
