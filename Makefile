.PHONY: build test

build:
	cargo build --release --locked

# The end-to-end tests run the tools, which `cargo test` alone would not rebuild.
test:
	cargo build --workspace --locked
	cargo test --workspace --locked
