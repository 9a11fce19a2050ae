FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock README.md ./
COPY src src
RUN cargo install --locked --profile dist --path . --root /out

FROM debian:bookworm-slim
# git is for --since, and bubblewrap for trials.
RUN apt-get update && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/bin/olmscan /usr/local/bin/
USER 65532
ENV XDG_CACHE_HOME=/tmp
WORKDIR /work
ENTRYPOINT ["olmscan"]
