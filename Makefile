PREFIX ?= $(HOME)/.local
TOOLS := $(notdir $(wildcard tools/*))
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
RELEASE := $(TARGET)/release
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := thrice-$(VERSION)-$(shell uname -s | tr A-Z a-z)-$(shell uname -m)
ROOT := $(DESTDIR)$(PREFIX)

MAN := share/man/man1
BASH := share/bash-completion/completions
ZSH := share/zsh/site-functions
FISH := share/fish/vendor_completions.d

.PHONY: build demo test test-llm test-cron test-install bench install uninstall dist

build:
	cargo build --release --locked

demo: build
	@PATH="$(RELEASE):$$PATH" examples/demo

# The end-to-end tests run the tools, which `cargo test` alone would not rebuild.
test:
	cargo build --workspace --locked
	cargo test --workspace --locked

test-llm: build
	PATH="$(RELEASE):$$PATH" tests/llm/run

test-cron: build
	tests/cron/run

test-install: build
	tests/install/run

bench: build
	cargo run --quiet --locked --package thrice-tests --example bench -- --tools "$(RELEASE)" --data "$(TARGET)/bench" $(BENCH)

install: build
	mkdir -p "$(ROOT)/bin" "$(ROOT)/$(MAN)" "$(ROOT)/$(BASH)" "$(ROOT)/$(ZSH)" "$(ROOT)/$(FISH)"
	@set -e; for tool in $(TOOLS); do \
		install -m 755 "$(RELEASE)/$$tool" "$(ROOT)/bin/$$tool"; \
		"$(RELEASE)/$$tool" --generate man > "$(ROOT)/$(MAN)/$$tool.1"; \
		"$(RELEASE)/$$tool" --generate bash > "$(ROOT)/$(BASH)/$$tool"; \
		"$(RELEASE)/$$tool" --generate zsh > "$(ROOT)/$(ZSH)/_$$tool"; \
		"$(RELEASE)/$$tool" --generate fish > "$(ROOT)/$(FISH)/$$tool.fish"; \
	done
	@echo "Installed $(words $(TOOLS)) tools in $(ROOT)/bin"

# The state folder, and the blocks in your files, stay.
uninstall:
	@set -e; for tool in $(TOOLS); do \
		rm -f "$(ROOT)/bin/$$tool" "$(ROOT)/$(MAN)/$$tool.1" "$(ROOT)/$(BASH)/$$tool" \
			"$(ROOT)/$(ZSH)/_$$tool" "$(ROOT)/$(FISH)/$$tool.fish"; \
	done

dist:
	rm -rf "dist/$(DIST)"
	$(MAKE) install DESTDIR= PREFIX="$(CURDIR)/dist/$(DIST)"
	cp -R README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs examples "dist/$(DIST)"
	tar -C dist -czf "dist/$(DIST).tar.gz" "$(DIST)"
	rm -rf "dist/$(DIST)"
	@echo "Wrote dist/$(DIST).tar.gz"
