FROM rust:1-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends npm
WORKDIR /source
COPY . .
RUN FLUENTCMS_EDITOR=require cargo build --release --locked --bin fluentcms

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /data fluentcms
COPY --from=build /source/target/release/fluentcms /usr/local/bin/
USER fluentcms
WORKDIR /data
VOLUME /data
ENV FLUENTCMS_LISTEN=0.0.0.0:8420 FLUENTCMS_PUBLIC_URL=http://localhost:8420 FLUENTCMS_LOG_FORMAT=json
EXPOSE 8420
ENTRYPOINT ["fluentcms"]
CMD ["serve"]
