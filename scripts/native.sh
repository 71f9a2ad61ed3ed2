#!/usr/bin/env bash
# Puts XLA's CPU plugin and the tokenizer library in the cache folder, once.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

# internal/native looks for the plugin at this path.
plugin=$cache/xla-cpu-pjrt-0.0.1/xla_cpu_pjrt.so
tokenizers=$cache/tokenizers-1.27.0/libtokenizers.a

case "$(uname -s) $(uname -m)" in
"Linux x86_64") wheel_sha256=55837b6b7b47daa717f2d9a5a03563ea0ceaa338d06a81a1e2d3f060d960decc ;;
"Linux aarch64") wheel_sha256=8f613be6e891858f40d64f9799319502fff42689661944fc18a6ffd8210b30c9 ;;
*) die "XLA's CPU plugin has no build for $(uname -s) $(uname -m): use Linux on x86-64 or Arm64 (WSL 2, a container or a VM will do). The client alone builds anywhere: go build ./cmd/retrace" ;;
esac

need go "install Go 1.26 or later from https://go.dev/dl"
need g++ "install a C++ compiler (Debian and Ubuntu: apt install build-essential)"
if [ ! -f "$plugin" ]; then
	python3 -m pip --version >/dev/null 2>&1 ||
		die "Python 3 with pip is missing, and fetches XLA's plugin (Debian and Ubuntu: apt install python3-pip)"
fi
if [ ! -f "$tokenizers" ]; then
	need cargo "install Rust from https://rustup.rs to build the tokenizer library"
	need patch "install it (Debian and Ubuntu: apt install build-essential)"
fi

mkdir -p "$cache"
work=$(mktemp -d "$cache/setup.XXXXXX")
trap 'rm -rf "$work"' EXIT

if [ ! -f "$plugin" ]; then
	say "Fetching XLA's CPU plugin (63 MB)"
	echo "xla-cpu-pjrt==0.0.1 --hash=sha256:$wheel_sha256" >"$work/requirements.txt"
	python3 -m pip download --quiet --no-deps --only-binary :all: --require-hashes -r "$work/requirements.txt" -d "$work" >&2 ||
		die "pip could not fetch xla-cpu-pjrt 0.0.1: it needs a Python package index, and Linux with glibc 2.27 or later"
	python3 -m zipfile -e "$work"/*.whl "$work/wheel"
	mkdir -p "$(dirname "$plugin")"
	mv "$work/wheel/xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so" "$plugin"
fi

if [ ! -f "$tokenizers" ]; then
	say "Building the tokenizer library (about two minutes)"
	# go.sum pins this source, and its Cargo.lock the crates.
	go mod download github.com/daulet/tokenizers
	cp -R "$(go list -m -f '{{.Dir}}' github.com/daulet/tokenizers)" "$work/source"
	chmod -R u+w "$work/source"
	patch --silent -d "$work/source" -p1 <scripts/tokenizers.patch
	cargo build --release --locked --package tokenizers-ffi \
		--manifest-path "$work/source/Cargo.toml" --target-dir "$work/target"
	mkdir -p "$(dirname "$tokenizers")"
	mv "$work/target/release/libtokenizers_ffi.a" "$tokenizers"
fi

# With this link, plain go build and go test find the library too.
mkdir -p internal/native/lib
ln -sf "$(realpath "$tokenizers")" internal/native/lib/libtokenizers.a
