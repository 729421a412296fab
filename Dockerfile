# docs/operating.md says how to run it.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system chunkloom && install -d -o chunkloom /data
COPY --from=build /source/target/release/chunkloom /usr/local/bin/
USER chunkloom
WORKDIR /data
VOLUME /data
EXPOSE 25565 9100
HEALTHCHECK --start-period=1m CMD ["curl", "--fail-with-body", "--silent", "http://127.0.0.1:9100/healthz"]
ENTRYPOINT ["chunkloom"]
CMD ["serve", "--world", "world", "--minecraft", "0.0.0.0:25565", "--dashboard", "0.0.0.0:9100", \
     "--set", "minecraft.auth=online"]
