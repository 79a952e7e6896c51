# See docs/deployment.md.
FROM rust:1.95-bookworm AS build
ARG PROFILE=release
WORKDIR /source
COPY . .
RUN cargo install --locked --profile "$PROFILE" --path crates/countersign --root /built

FROM debian:bookworm-slim
# Roots for TLS to Business Central and providers, and zones for dates and schedules.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin countersign \
    && install --directory --owner countersign --group countersign --mode 700 /data
COPY --from=build /built/bin/countersign /usr/local/bin/
COPY LICENSE /usr/share/doc/countersign/
COPY crates/documents/fonts/LICENSE /usr/share/doc/countersign/LICENSE-FONT

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV COUNTERSIGN_DATA=/data COUNTERSIGN_LOG_FORMAT=json
WORKDIR /data
VOLUME /data
EXPOSE 8787
ENTRYPOINT ["countersign"]
CMD ["serve", "--listen", "0.0.0.0:8787", "--log-level", "info"]
