BASE ?= HEAD
CAND ?= WORKTREE

# Values reach the shell as variables, so quotes and spaces in them stay text.
export BASE CAND SUITE BROWSERS CLASS INTENDED INTENDED_WITHIN ANY_COUNTS EXPECT ACCEPT ONLY JOBS REPO GATE_ARGS

# Incremental compilation only slows a build from cold.
test soak: export CARGO_INCREMENTAL ?= 0

test soak: export PATH := $(CURDIR)/target/tools/bin:$(PATH)

.PHONY: ground-gate test soak lint bench bundles package

ground-gate:
	@scripts/setup-browsers.sh "$$BROWSERS" "$$GATE_ARGS" "$${REPO:-.}/ground-gate.toml"
	@cargo run --release --locked --package ground-gate -- run --base "$$BASE" --cand "$$CAND" \
		$(if $(SUITE),--suite "$$SUITE") $(if $(CLASS),--class "$$CLASS") \
		$(if $(INTENDED),--intended "$$INTENDED") $(if $(ONLY),--only "$$ONLY") \
		$(if $(INTENDED_WITHIN),--intended-within "$$INTENDED_WITHIN") \
		$(if $(ANY_COUNTS),--any-counts="$$ANY_COUNTS") $(if $(JOBS),--jobs "$$JOBS") \
		$(if $(EXPECT),--expect "$$EXPECT") $(if $(ACCEPT),--accept "$$ACCEPT") \
		$(if $(BROWSERS),--browser "$$BROWSERS") $(if $(REPO),--repo "$$REPO") $(GATE_ARGS)

test:
	@scripts/setup.sh browser firefox git-lfs node libraries jq nextest openapi & cargo test --workspace --locked --no-run && wait $$!
	node scripts/bundle.mjs --check
	node --test gate/probe/tests/*.test.js
	cargo nextest run --workspace --locked

# ONLY narrows it, as in `make soak ONLY=whole::`.
soak:
	@scripts/setup.sh browser firefox git-lfs node libraries jq nextest
	cargo nextest run --workspace --locked --profile soak --run-ignored only $(if $(ONLY),-- "$$ONLY")

package:
	@scripts/setup.sh npm jq
	cargo build --release --locked --package ground-gate
	rm -rf target/package
	scripts/package.sh "$${CARGO_TARGET_DIR:-target}/release/ground-gate" target/package

bundles:
	@scripts/setup.sh node
	node scripts/bundle.mjs

lint:
	@scripts/setup.sh node actionlint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	npx biome ci --error-on-warnings
	npx tsc && npx tsc --project npm
	scripts/lint-workflows.sh

bench:
	@scripts/setup.sh browser node
	cargo bench --locked --package ground-gate --bench peers
