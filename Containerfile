# Untested: no container engine was at hand. See docs/server.md for how to run it.
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 geoloupe \
    && install -d -o geoloupe /data
COPY --from=build /source/target/release/geoloupe /usr/local/bin/
USER geoloupe
ENV GEOLOUPE_DATA_DIR=/data GEOLOUPE_HOST=0.0.0.0 HF_HOME=/data/huggingface
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["geoloupe"]
CMD ["serve"]
