FROM node:20.19.2-bookworm-slim AS node

FROM rust:1.95.0-bookworm AS build
# The build script makes the web pages with Node.js.
COPY --from=node /usr/local/bin/ /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/ /usr/local/lib/node_modules/
WORKDIR /src
COPY . .
RUN cargo build --release --locked

FROM debian:12.11-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 satchel \
    && install -d -o satchel -m 700 /data
COPY --from=build /src/target/release/satchel /usr/local/bin/satchel
USER satchel
ENV SATCHEL_DATA_DIR=/data SATCHEL_LISTEN=0.0.0.0:8000
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:8000/readyz"]
ENTRYPOINT ["satchel"]
CMD ["serve"]
